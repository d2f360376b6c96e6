//! The files to check.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::app::files;

pub struct Input {
    path: PathBuf,
    /// The path without links, or `None` for standard input and pipes.
    pub real_path: Option<PathBuf>,
    /// The argument that this file was found under, or empty.
    pub folder: PathBuf,
    /// Whether the command line names this very file.
    pub named: bool,
}

pub fn is_stdin(path: &Path) -> bool {
    path == "-"
}

/// The files that the arguments stand for, each of them once.
pub fn expand(arguments: &[PathBuf]) -> anyhow::Result<Vec<Input>> {
    let (mut inputs, mut seen) = (Vec::new(), HashSet::new());
    for argument in arguments {
        let named = is_stdin(argument) || !argument.is_dir();
        let (folder, paths) = if named {
            (PathBuf::new(), vec![argument.clone()])
        } else {
            (argument.clone(), files::manifest_files(argument)?)
        };
        for path in paths {
            let real_path = path.canonicalize().ok().filter(|_| !is_stdin(&path));
            if real_path.clone().is_none_or(|real_path| seen.insert(real_path)) {
                inputs.push(Input { path, real_path, folder: folder.clone(), named });
            }
        }
    }
    Ok(inputs)
}

impl Input {
    /// A file of the checkout at `root`, named as Git names it.
    pub fn in_checkout(root: &Path, path: &str) -> Self {
        Self::called(path.into(), root.join(path))
    }

    /// A file that no argument stands for.
    pub fn called(path: PathBuf, real_path: PathBuf) -> Self {
        Self { path, real_path: Some(real_path), folder: PathBuf::new(), named: false }
    }

    /// The file or folder that it was asked for by, without links.
    pub fn place(&self) -> Option<PathBuf> {
        if self.named {
            self.real_path.clone().filter(|it| it.is_file())
        } else {
            self.folder.canonicalize().ok()
        }
    }

    pub fn name(&self) -> String {
        self.path.display().to_string()
    }

    pub fn read(&self) -> anyhow::Result<Vec<u8>> {
        if !is_stdin(&self.path) {
            return fs::read(self.real_path.as_ref().unwrap_or(&self.path))
                .with_context(|| format!("cannot read {}", self.name()));
        }
        let mut bytes = Vec::new();
        io::stdin().read_to_end(&mut bytes).context("cannot read standard input")?;
        Ok(bytes)
    }
}
