//! Finding manifests and product definitions in folders.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use include_dir::{Dir, include_dir};
use itertools::Itertools;
use serde_json::Value;
use walkdir::{DirEntry, WalkDir};

use crate::catalog::{Broken, Definition};
use crate::health::Rules;
use crate::manifest;
use crate::model::text;

static STARTER_PRODUCTS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/platform/products");
static STARTER_TEMPLATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/platform/templates");

/// The YAML and JSON files under a folder, in order of their paths.
///
/// Hidden folders are left out. That covers `.git`, and the second copy of every file that a
/// mounted ConfigMap keeps under `..data`.
pub fn manifest_files(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let is_hidden_folder = |entry: &DirEntry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        is_hidden && entry.depth() > 0 && entry.file_type().is_dir()
    };
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name();
    let mut files = Vec::new();
    for entry in walk.into_iter().filter_entry(|entry| !is_hidden_folder(entry)) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_manifest_file(entry.path()) => {
                files.push(entry.into_path());
            }
            Ok(_) => {}
            // A link back to a parent, or to nothing, hides no manifest.
            Err(error) if error.loop_ancestor().is_some() => {}
            Err(error) if error.path().is_some_and(is_stray_link) => {}
            Err(error) => {
                return Err(error).with_context(|| format!("cannot read {}", folder.display()));
            }
        }
    }
    Ok(files)
}

/// The files that are named, and the YAML and JSON files under the folders that are.
pub fn files_in(paths: &[PathBuf]) -> anyhow::Result<Vec<PathBuf>> {
    let expand = |it: &PathBuf| if it.is_dir() { manifest_files(it) } else { Ok(vec![it.clone()]) };
    Ok(paths.iter().map(expand).collect::<anyhow::Result<Vec<_>>>()?.concat())
}

/// The name and content of each of [`files_in`].
pub fn contents(what: &str, paths: &[PathBuf]) -> anyhow::Result<Vec<(String, Vec<u8>)>> {
    let read = |path: PathBuf| {
        let name = path.display().to_string();
        let bytes = fs::read(&path).with_context(|| format!("cannot read the {what} in {name}"))?;
        Ok((name, bytes))
    };
    files_in(paths)?.into_iter().map(read).collect()
}

pub fn read_rules(paths: &[PathBuf]) -> anyhow::Result<Rules> {
    Rules::new(&contents("rules", paths)?)
}

/// Every object in the files under a folder, and the files that are not YAML or JSON.
pub fn read_definitions(folder: &Path) -> anyhow::Result<(Vec<Definition>, Vec<Broken>)> {
    ensure!(folder.exists(), "the catalog folder {} does not exist", folder.display());
    let (mut definitions, mut broken) = (Vec::new(), Vec::new());
    for path in manifest_files(folder)? {
        let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let origin = path.display().to_string();
        match definitions_in(&origin, &bytes) {
            Ok(found) => definitions.extend(found),
            Err(_) if is_template(&bytes) => {}
            Err(error) => broken.push(Broken { origin, message: error.to_string() }),
        }
    }
    Ok((definitions, broken))
}

/// The starter products that are built into the binary.
pub fn starter_definitions() -> Vec<Definition> {
    let (mut folders, mut files) = (vec![&STARTER_PRODUCTS], Vec::new());
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        files.extend(folder.files().filter(|file| is_manifest_file(file.path())));
    }
    files.sort_by_key(|file| file.path());
    // Only templates fail to read, as a test makes sure.
    let found = files.iter().filter_map(|file| {
        let origin = format!("platform/products/{}", file.path().display());
        definitions_in(&origin, file.contents()).ok()
    });
    found.flatten().update(|it| fill_in_templates(&mut it.object)).collect()
}

/// Replaces each path in a starter Composition with the file's text, as its kustomization does.
fn fill_in_templates(composition: &mut Value) {
    let templates = composition.pointer_mut("/spec/pipeline/0/input/inline/templates");
    for template in templates.and_then(Value::as_array_mut).into_iter().flatten() {
        let file = match text(template).split_once('/') {
            Some(("templates", path)) => STARTER_TEMPLATES.get_file(path),
            Some((_, path)) => STARTER_PRODUCTS.get_file(path),
            None => None,
        };
        *template = file.and_then(|it| it.contents_utf8()).into();
    }
}

fn definitions_in(origin: &str, bytes: &[u8]) -> Result<Vec<Definition>, manifest::ReadError> {
    let documents = manifest::read(bytes)?.into_iter();
    Ok(documents.map(|it| Definition { origin: origin.to_owned(), object: it.object }).collect())
}

/// Whether a file that is not YAML is a Go template, such as a Composition keeps beside it.
pub fn is_template(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let defines = |line: &str| {
        let kind = line.strip_prefix("kind:").unwrap_or_default();
        kind.contains("ResourceDefinition") || kind.contains("Composition")
    };
    text.contains("{{") && text.contains("}}") && !text.lines().any(defines)
}

fn is_manifest_file(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

fn is_stray_link(path: &Path) -> bool {
    path.is_symlink() && !path.exists() && !is_manifest_file(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_binary_holds_the_starter_products_as_they_are_on_disk() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("platform/products");
        let (on_disk, broken) = read_definitions(&folder).unwrap();
        assert_eq!(broken.iter().map(|it| &it.origin).collect::<Vec<_>>(), [] as [&String; 0]);
        let objects =
            |all: Vec<Definition>| all.into_iter().map(|it| it.object).collect::<Vec<_>>();
        assert!(!on_disk.is_empty());
        let on_disk = on_disk.into_iter().update(|it| fill_in_templates(&mut it.object)).collect();
        assert!(objects(starter_definitions()) == objects(on_disk));
        for it in starter_definitions().iter().filter(|it| it.object["kind"] == "Composition") {
            let templates = it.object["spec"]["pipeline"][0]["input"]["inline"]["templates"]
                .as_array()
                .unwrap();
            assert!(templates.iter().all(|it| text(it).contains("{{")), "{}", it.origin);
        }
    }
}
