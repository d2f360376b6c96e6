//! The files to check, and the part that each plays in its repository.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::Value;

use crate::cli::files;
use crate::manifest;

pub struct Input {
    path: PathBuf,
    /// The path without links, or `None` for standard input and pipes.
    real_path: Option<PathBuf>,
    /// The argument that this file was found under, or empty.
    folder: PathBuf,
    /// Whether the command line names this very file.
    pub named: bool,
}

pub fn is_stdin(path: &Path) -> bool {
    path == "-"
}

/// The absolute path, also of something that has been deleted.
pub fn without_links(path: &Path) -> anyhow::Result<PathBuf> {
    let whole = std::path::absolute(path)?;
    let resolved = whole
        .ancestors()
        .find_map(|it| Some(it.canonicalize().ok()?.join(whole.strip_prefix(it).ok()?)));
    Ok(resolved.unwrap_or(whole).components().collect())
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
        Self {
            path: path.into(),
            real_path: Some(root.join(path)),
            folder: PathBuf::new(),
            named: false,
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

pub struct Role {
    /// A kustomization or one of its patches, which never reach the cluster as they stand.
    pub steers_kustomize: bool,
    /// The folder that is synced as one with this file, as far as files can tell.
    pub synced_with: PathBuf,
}

/// For each folder looked at so far, the patches of its kustomization if it has one.
#[derive(Default)]
pub struct Kustomizations(HashMap<PathBuf, Option<HashSet<PathBuf>>>);

impl Kustomizations {
    pub fn role_of(&mut self, input: &Input) -> Role {
        if let Some(path) = &input.real_path {
            let is_kustomization =
                manifest::KUSTOMIZATION_FILES.iter().any(|name| path.ends_with(name));
            for folder in path.ancestors().skip(1) {
                let known = self.0.entry(folder.to_owned()).or_insert_with(|| patches_in(folder));
                if let Some(patches) = known {
                    let steers_kustomize = is_kustomization || patches.contains(path);
                    return Role { steers_kustomize, synced_with: folder.to_owned() };
                }
            }
        }
        Role { steers_kustomize: false, synced_with: input.folder.clone() }
    }
}

fn patches_in(folder: &Path) -> Option<HashSet<PathBuf>> {
    let bytes =
        manifest::KUSTOMIZATION_FILES.iter().find_map(|name| fs::read(folder.join(name)).ok())?;
    let kustomization = manifest::read(&bytes).ok()?.pop()?.object;
    let listed = ["patches", "patchesStrategicMerge", "patchesJson6902"]
        .into_iter()
        .filter_map(|field| kustomization[field].as_array())
        .flatten();
    let paths = listed.map(|patch| patch.get("path").unwrap_or(patch)).filter_map(Value::as_str);
    Some(paths.filter_map(|path| folder.join(path).canonicalize().ok()).collect())
}
