//! Whether a tool that reads one folder comes upon a given file.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::delivery::Directory;
use crate::delivery::path::{self, inside};
use crate::manifest::{self, KUSTOMIZATION_FILES};
use crate::model::{items, text};

/// The base branch. A folder is named without a slash at either end, so the root is empty.
pub trait Files {
    fn text(&self, path: &str) -> Option<&str>;
    /// The paths of the files in a folder, at any depth.
    fn below(&self, folder: &str) -> Vec<String>;
    fn has_folder(&self, folder: &str) -> bool;
}

/// How a tool makes manifests of a folder.
#[derive(Debug, Clone, Copy)]
pub enum Reading<'a> {
    /// Argo CD's plain mode, with these settings.
    Directory(&'a Value),
    /// Argo CD, left to choose by what the folder holds.
    Detected,
    /// Flux, which writes a kustomization for a folder that has none.
    Kustomized,
    /// A chart, a plugin or an artifact, which may take its input from anywhere.
    Opaque,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Coverage {
    Covered,
    Unsure,
    /// The kustomization in this folder does not lead to it.
    Unlisted(String),
    NotRecursive,
    Filtered,
    Elsewhere,
}

pub fn coverage(files: &dyn Files, folder: &str, reading: Reading, file: &str) -> Coverage {
    let is_kustomized = || kustomization(files, folder).is_some();
    match reading {
        Reading::Opaque => Coverage::Unsure,
        Reading::Directory(settings) => directory(folder, settings, file),
        Reading::Detected if files.text(&join(folder, "Chart.yaml")).is_some() => {
            inside(folder, file).map_or(Coverage::Elsewhere, |_| Coverage::Unsure)
        }
        Reading::Detected if !is_kustomized() => directory(folder, &Value::Null, file),
        Reading::Kustomized if !is_kustomized() => generated(files, folder, file),
        Reading::Detected | Reading::Kustomized => listed(files, vec![folder.to_owned()], file),
    }
}

fn directory(folder: &str, settings: &Value, file: &str) -> Coverage {
    let Some(relative) = inside(folder, file) else { return Coverage::Elsewhere };
    let directory = Directory::of(settings);
    if relative.contains('/') && !directory.recurse {
        Coverage::NotRecursive
    } else if directory.is_intricate() {
        Coverage::Unsure
    } else if !directory.admits(relative) {
        Coverage::Filtered
    } else {
        Coverage::Covered
    }
}

/// Flux takes every YAML file, but enters a folder that has a kustomization only through that.
fn generated(files: &dyn Files, folder: &str, file: &str) -> Coverage {
    let paths = files.below(folder);
    let named = paths.iter().filter_map(|path| path.rsplit_once('/'));
    let below: Vec<_> =
        named.filter(|(_, name)| KUSTOMIZATION_FILES.contains(name)).map(|it| it.0).collect();
    if inside(folder, file).is_some() && below.iter().all(|it| inside(it, file).is_none()) {
        let is_yaml = file.ends_with(".yaml") || file.ends_with(".yml");
        return if is_yaml { Coverage::Covered } else { Coverage::Filtered };
    }
    let outermost = below.iter().filter(|it| below.iter().all(|other| inside(other, it).is_none()));
    listed(files, outermost.map(|it| (*it).to_owned()).collect(), file)
}

/// Follows kustomizations from these folders, wherever in the repository they lead.
fn listed(files: &dyn Files, mut pending: Vec<String>, file: &str) -> Coverage {
    let (mut seen, mut is_unsure) = (BTreeSet::new(), false);
    while let Some(folder) = pending.pop() {
        let Some(source) = kustomization(files, &folder) else { continue };
        if !seen.insert(folder.clone()) {
            continue;
        }
        let Ok(documents) = manifest::read(source.as_bytes()) else {
            // The tool will stumble over it too, and say so better than we can.
            is_unsure = true;
            continue;
        };
        let lists = documents.iter().take(1).flat_map(|document| {
            ["resources", "bases", "components"].map(|key| &document.object[key])
        });
        for entry in lists.flat_map(items).map(text) {
            match join(&folder, entry) {
                path if path == file => return Coverage::Covered,
                // A remote base may be this very repository.
                _ if entry.contains(':') || entry.contains("//") => is_unsure = true,
                path => pending.push(path),
            }
        }
    }
    // Of the folders above the file, the deepest sorts last.
    match seen.into_iter().rfind(|folder| inside(folder, file).is_some()) {
        _ if is_unsure => Coverage::Unsure,
        Some(folder) => Coverage::Unlisted(folder),
        None => Coverage::Elsewhere,
    }
}

fn kustomization<'a>(files: &'a dyn Files, folder: &str) -> Option<&'a str> {
    KUSTOMIZATION_FILES.iter().find_map(|name| files.text(&join(folder, name)))
}

pub fn join(folder: &str, relative: &str) -> String {
    path::join(folder, relative).unwrap_or_default()
}
