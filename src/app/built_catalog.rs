//! A folder of definitions as the cluster gets it, which a kustomization may put together.

use std::path::Path;

use anyhow::Context;
use serde_json::Value;

use super::checkout::{Repository, Settings, inner_path, without_links};
use super::files;
use crate::catalog::{Broken, Definition};
use crate::manifest::KUSTOMIZATION_FILES;
use crate::render::Build;

pub fn read(folder: &Path) -> anyhow::Result<(Vec<Definition>, Vec<Broken>)> {
    if !KUSTOMIZATION_FILES.iter().any(|it| folder.join(it).is_file()) {
        return files::read_definitions(folder);
    }
    let (real, failure) = (without_links(folder)?, || {
        format!("cannot build the kustomization in {}", folder.display())
    });
    let Repository { root, snapshot } =
        Repository::around(&real, &Settings::default())?.with_context(failure)?;
    let inner = inner_path(&root, &real).with_context(failure)?;
    let built =
        Build::of_folder(&snapshot.tree, &inner).run(&snapshot.tree).with_context(failure)?;
    let definition =
        |it: &Value| Definition { origin: folder.display().to_string(), object: it.clone() };
    Ok((built.iter().map(|it| definition(&it.value)).collect(), Vec::new()))
}
