//! Going through the files, and gathering an entry for each manifest.

use std::collections::HashMap;
use std::path::PathBuf;

use serde_json::Value;

use super::check::{Checker, Identity};
use super::inputs::{Input, Kustomizations};
use super::policies::{Court, Matter};
use super::report::Entry;
use crate::git::{Applied, Edit};
use crate::manifest;
use crate::model::Fault;

pub struct Run<'a> {
    checker: &'a Checker,
    court: Option<&'a Court>,
    kustomizations: Kustomizations,
    /// Where each resource was first met, in each folder that is synced as one.
    seen: HashMap<(PathBuf, Identity), String>,
    pub entries: Vec<Entry>,
}

impl<'a> Run<'a> {
    pub fn new(checker: &'a Checker, court: Option<&'a Court>) -> Self {
        let (kustomizations, seen, entries) = Default::default();
        Self { checker, court, kustomizations, seen, entries }
    }

    /// With `edits`, those say what is new in the file and what it was before.
    pub fn check_file(&mut self, input: &Input, edits: Option<&[Edit]>) -> anyhow::Result<()> {
        let documents = match manifest::read_portable(&input.read()?) {
            Ok(documents) => documents,
            Err(error) => {
                self.entries.push(Entry::unreadable(input.name(), &error));
                return Ok(());
            }
        };
        let role = self.kustomizations.role_of(input);
        for document in documents {
            let (mut entry, object) = (Entry::new(input.name(), &document), &document.object);
            let matters = match edits {
                Some(edits) => edited(edits, &entry.file, object),
                None => vec![as_written(object, self.checker.old_of(object))],
            };
            // One that is as it was counts as an update of itself.
            let old = matters.first().map_or(Some(object), |it| it.old);
            // A patch may be listed as a resource too, and is then among the edits.
            let is_applied = !role.steers_kustomize || (edits.is_some() && !matters.is_empty());
            let findings = is_applied.then(|| self.checker.check(&document, old, input.named));
            let Some(mut findings) = findings.flatten() else {
                self.entries.push(Entry { skipped: true, ..entry });
                continue;
            };
            if let Some(identity) = findings.identity.take() {
                let here = format!("{}:{}", entry.file, entry.line);
                let key = (role.synced_with.clone(), identity);
                match self.seen.get(&key) {
                    Some(first) => findings.warnings.push(repeated(first)),
                    None => _ = self.seen.insert(key, here),
                }
            }
            if let (Some(court), Ok(product)) = (self.court, self.checker.product_of(object)) {
                for matter in matters.iter().filter(|it| it.old != it.new || it.is_patched) {
                    court.hear(product, matter, &mut findings.errors, &mut findings.warnings);
                }
            }
            entry.record(&document, findings.errors, findings.warnings);
            self.entries.push(entry);
        }
        Ok(())
    }

    pub fn check_deletions(&mut self, edits: &[Edit]) {
        for edit in edits {
            let Edit { old: Some(gone), new: None, .. } = edit else { continue };
            let Ok(product) = self.checker.product_of(&gone.entry.object) else { continue };
            let (mut errors, mut warnings) = Default::default();
            if let Some(court) = self.court {
                court.hear(product, &matter_of(gone, edit), &mut errors, &mut warnings);
            }
            let file = gone.entry.path.clone();
            self.entries.push(Entry::deletion(file, &gone.entry.object, errors, warnings));
        }
    }
}

fn as_written<'a>(object: &'a Value, old: Option<&'a Value>) -> Matter<'a> {
    let text = |key| object["metadata"][key].as_str().filter(|it| !it.is_empty());
    let (namespace, name) = (text("namespace"), text("name").unwrap_or_default());
    Matter { namespace, name, old, new: Some(object), is_patched: false }
}

/// One for each overlay that applies the manifest.
fn edited<'a>(edits: &'a [Edit], file: &str, object: &Value) -> Vec<Matter<'a>> {
    let is_this = |it: &&Applied| it.entry.path == file && it.entry.object == *object;
    edits
        .iter()
        .filter_map(|edit| Some(matter_of(edit.new.as_ref().filter(is_this)?, edit)))
        .collect()
}

fn matter_of<'a>(named: &'a Applied, edit: &'a Edit) -> Matter<'a> {
    let [old, new] = [&edit.old, &edit.new].map(|it| Some(&it.as_ref()?.entry.object));
    Matter {
        namespace: named.namespace.as_deref(),
        name: &named.name,
        old,
        new,
        is_patched: edit.is_patched,
    }
}

fn repeated(first: &str) -> Fault {
    Fault::new("metadata.name", "duplicate_manifest", format!("is also defined at {first}"))
        .with_hint("if the two are synced together, kustomize fails and Argo CD applies only one")
}
