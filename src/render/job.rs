//! The files and arguments of one run of a program.

use std::collections::BTreeMap;
use std::path::{Component, Path};
use std::sync::Arc;
use std::{fs, io};

use sha2::{Digest as _, Sha256};

use super::error::Error;
use super::process;
use crate::delivery::{File, Tree};
use crate::model::without_folders;

pub type Digest = [u8; 32];

#[derive(Clone)]
pub struct Job {
    program: &'static str,
    pub arguments: Vec<String>,
    /// By their paths in the copy. There are no links among them, so none leads out.
    pub files: BTreeMap<String, Content>,
}

#[derive(Clone)]
pub enum Content {
    /// A file of the repository, and its path there.
    Copy(String, Arc<File>),
    Text(String),
}

impl Job {
    pub fn new(program: &'static str) -> Self {
        Self { program, arguments: Vec::new(), files: BTreeMap::new() }
    }

    /// Says whether the repository has such a file.
    pub fn copy(&mut self, tree: &Tree, from: &str, to: String) -> bool {
        let found = tree.file(from).map(|it| Content::Copy(from.to_owned(), it.clone()));
        found.map(|it| self.files.insert(to, it)).is_some()
    }

    pub fn write(&mut self, path: String, text: String) {
        self.files.insert(path, Content::Text(text));
    }

    pub fn digest(&self, more: &str) -> Digest {
        let mut hash = Sha256::new();
        let mut add = |part: &[u8]| {
            hash.update(part.len().to_le_bytes());
            hash.update(part);
        };
        self.arguments.iter().map(String::as_str).chain([more]).for_each(|it| add(it.as_bytes()));
        for (path, content) in &self.files {
            add(path.as_bytes());
            match content {
                Content::Copy(from, file) => {
                    add(&[from.as_bytes(), file.version.as_bytes()].concat())
                }
                Content::Text(text) => add(text.as_bytes()),
            }
        }
        hash.finalize().into()
    }

    /// Gives what the program prints.
    pub fn run(&self, tree: &Tree) -> Result<Vec<u8>, Error> {
        let program = process::find(self.program).ok_or(Error::NotInstalled(self.program))?;
        let no_copy = |error: std::io::Error| {
            let error = without_folders(&error.to_string());
            Error::Interrupted(format!("the files cannot be copied for {}: {error}", self.program))
        };
        let scratch = tempfile::tempdir().map_err(no_copy)?;
        let home = scratch.path().canonicalize().map_err(no_copy)?;
        let copy = home.join("copy");
        self.unpack(tree, &copy).map_err(no_copy)?;
        process::run(&program, &self.arguments, &copy, &home, process::Limits::USUAL).map_err(
            |error| match error {
                // Where the copy was means nothing to a reader, and differs each time.
                Error::Refused(words) => {
                    let copy = copy.display();
                    Error::Refused(
                        words.replace(&format!("{copy}/"), "").replace(&copy.to_string(), "."),
                    )
                }
                other => other,
            },
        )
    }

    fn unpack(&self, tree: &Tree, copy: &Path) -> io::Result<()> {
        for (path, content) in &self.files {
            // Git's format allows a name such as `..`, though Git itself never writes one.
            if !Path::new(path).components().all(|it| matches!(it, Component::Normal(_))) {
                return Err(io::Error::other(format!("{path} is no plain path")));
            }
            let file = copy.join(path);
            fs::create_dir_all(file.parent().unwrap_or(copy))?;
            match content {
                Content::Copy(from, original) => fs::write(file, tree.bytes(from, original)?)?,
                Content::Text(text) => fs::write(file, text)?,
            }
        }
        fs::create_dir_all(copy)
    }
}
