//! Gathering an entry for each manifest, or for each object that it is rendered as.

use std::collections::HashMap;
use std::path::PathBuf;

use itertools::Itertools;
use serde_json::Value;

use super::check::{Checker, Identity};
use super::policies::{CheckedChange, PolicyCheck};
use super::report::Entry;
use super::unique::Holders;
use crate::cli::inputs::Input;
use crate::delivery::{Kustomization, path, placeholders};
use crate::inventory::{Failure, Object, Snapshot};
use crate::manifest::{self, Document};
use crate::model::{Code, Fault};
use crate::render;

pub struct Run<'a> {
    checker: &'a Checker,
    policy_check: Option<&'a PolicyCheck>,
    /// Where each resource was first met, in each folder that is synced as one.
    seen: HashMap<(PathBuf, Identity), String>,
    holders: Holders,
    pub entries: Vec<Entry>,
}

/// What a file's repository makes of it.
pub struct Rendered<'a> {
    pub snapshot: &'a Snapshot,
    pub path: &'a str,
    /// Each with what it was before.
    pub objects: Vec<(&'a Object, Option<&'a Value>)>,
    /// The file itself is to be checked, and not only these objects.
    pub is_whole: bool,
}

impl<'a> Run<'a> {
    pub fn new(checker: &'a Checker, policy_check: Option<&'a PolicyCheck>) -> Self {
        let (seen, holders, entries) = Default::default();
        Self { checker, policy_check, seen, holders, entries }
    }

    /// Comes before any of the repository's files is checked.
    pub fn enter(&mut self, snapshot: &Snapshot) {
        self.holders.remember(self.checker, snapshot);
    }

    pub fn check_file(&mut self, input: &Input, rendered: Option<&Rendered>) -> anyhow::Result<()> {
        if let Some(rendered) = rendered.filter(|it| it.snapshot.tree.is_template(it.path)) {
            self.check_template(input, rendered);
            return Ok(());
        }
        let bytes = input.read()?;
        let documents = match manifest::read_portable(&bytes) {
            Ok(documents) => documents,
            Err(error) => {
                let is_template =
                    !input.named && rendered.is_some_and(Rendered::is_loose) && has_actions(&bytes);
                self.entries.push(if is_template {
                    Entry::skipped(input.name())
                } else {
                    Entry::unreadable(input.name(), &error)
                });
                return Ok(());
            }
        };
        let index_of = |(object, _): &&(&Object, _)| {
            rendered.and_then(|it| it.snapshot.manifests_of(object).first().map(|(at, _)| *at))
        };
        let by_document =
            rendered.into_iter().flat_map(|it| &it.objects).into_group_map_by(index_of);
        for (index, document) in documents.iter().enumerate() {
            let objects = by_document.get(&Some(index)).map_or(&[][..], Vec::as_slice);
            // Without its program, the file is all that there is to go by.
            let is_outline = |it: &Object| it.is_built && it.unknown.contains(&"spec".into());
            let objects = objects.iter().filter(|(it, _)| !is_outline(it));
            let matters = objects.map(|(object, old)| {
                (CheckedChange::of(object, *old), synced_with(input, rendered, Some(object)))
            });
            let mut matters =
                Vec::from_iter(matters.unique_by(|(it, _)| (it.namespace, it.old, it.new)));
            if matters.is_empty()
                && rendered.is_none_or(|it| it.stands_as_written(&document.object))
            {
                let unknown = rendered.map(|_| placeholders(&document.object)).unwrap_or_default();
                let matter = CheckedChange::as_written(
                    &document.object,
                    self.checker.old_of(&document.object),
                    unknown,
                );
                matters.push((matter, synced_with(input, rendered, None)));
            }
            if matters.is_empty() && rendered.is_some_and(|it| it.is_whole) {
                self.entries.push(Entry { skipped: true, ..Entry::new(input.name(), document) });
            }
            matters.into_iter().for_each(|(matter, folder)| {
                self.check_matter(input, Some(document), &matter, folder)
            });
        }
        Ok(())
    }

    fn check_template(&mut self, input: &Input, rendered: &Rendered) {
        for (object, old) in &rendered.objects {
            self.check_matter(input, None, &CheckedChange::of(object, *old), object.root().into());
        }
        self.entries.extend(rendered.objects.is_empty().then(|| Entry::skipped(input.name())));
    }

    fn check_matter(
        &mut self,
        input: &Input,
        document: Option<&Document>,
        matter: &CheckedChange,
        synced_with: PathBuf,
    ) {
        let Some(object) = matter.new else { return };
        let mut entry = Entry::of(input.name(), document, object);
        let is_placeholder = !input.named && matter.name.contains(['$', '{', '<']);
        let findings =
            self.checker.check(document, matter, input.named).filter(|_| !is_placeholder);
        let Some(mut findings) = findings else {
            return self.entries.push(Entry { skipped: true, ..entry });
        };
        if let Some(identity) = findings.identity.take() {
            let key = (synced_with, identity);
            match self.seen.get(&key) {
                Some(first) => findings.warnings.push(repeated(first)),
                None => _ = self.seen.insert(key, format!("{}:{}", entry.file, entry.line)),
            }
        }
        if let Ok(product) = self.checker.product_of(object) {
            findings.errors.extend(self.holders.claim(product, matter, &entry.file));
        }
        if let (Some(policy_check), Ok(product), true) =
            (self.policy_check, self.checker.product_of(object), matter.old != matter.new)
        {
            policy_check.hear(product, matter, &mut findings.errors, &mut findings.warnings);
        }
        entry.record(document, findings.errors, findings.warnings);
        self.entries.push(entry);
    }

    pub fn check_deletion(&mut self, gone: &Object) {
        let Ok(product) = self.checker.product_of(&gone.value) else { return };
        let (mut errors, mut warnings) = (Vec::new(), Vec::new());
        if let Some(policy_check) = self.policy_check {
            policy_check.hear(
                product,
                &CheckedChange { new: None, ..CheckedChange::of(gone, Some(&gone.value)) },
                &mut errors,
                &mut warnings,
            );
        }
        errors.extend(product.deletion_refusal(&gone.value, None));
        let mut entry =
            Entry { deleted: true, ..Entry::of(gone.path.to_string(), None, &gone.value) };
        entry.record(None, errors, warnings);
        self.entries.push(entry);
    }

    /// The files are then checked as they stand, which is not enough for policies. Without those,
    /// it is an error only where the files are at fault and `matters`.
    pub fn check_failure(
        &mut self,
        snapshot: &Snapshot,
        failure: &Failure,
        matters: bool,
        shown: impl Fn(&str) -> String,
    ) {
        let folder = if snapshot.tree.has_folder(&failure.place)
            || snapshot.tree.file(&failure.place).is_some()
        {
            &failure.place
        } else {
            ""
        };
        let file = snapshot.tree.kustomization(folder).map_or(&failure.place, |it| &it.path);
        if snapshot.tree.is_unreadable(file) {
            return;
        }
        let fault = Fault::new(
            "",
            Code::CannotRender,
            format!("{} does not render: {}", failure.subject(), failure.error),
        );
        let file = shown(file);
        let own = self.entries.iter().position(|it| it.skipped && it.file == file);
        let mut entry =
            own.map_or_else(|| Entry::of(file, None, &Value::Null), |at| self.entries.remove(at));
        let is_fault = matters && !matches!(failure.error, render::Error::NotInstalled(_));
        match is_fault || self.policy_check.is_some() {
            true => entry.record(None, vec![fault], Vec::new()),
            false => entry.record(None, Vec::new(), vec![fault]),
        }
        self.entries.push(Entry { skipped: entry.valid, ..entry });
    }
}

impl Rendered<'_> {
    fn is_loose(&self) -> bool {
        self.snapshot.roots_reading(self.path) == [self.path]
    }

    /// Whether a document that gives no object is checked all the same. A kustomization and a
    /// patch never reach the cluster, and what a program has left out does not either.
    fn stands_as_written(&self, document: &Value) -> bool {
        let tree = &self.snapshot.tree;
        let is_listed = tree.listers(self.path).next().is_some();
        let steers = Kustomization::is_named(self.path)
            || (!is_listed && tree.referrers(self.path).next().is_some());
        let mut readers = self.snapshot.units_reading(self.path).peekable();
        let is_unbuilt = readers.peek().is_none() || readers.any(|(_, it)| it.failure.is_some());
        self.is_whole && !steers && (is_unbuilt || !document["metadata"]["name"].is_string())
    }
}

/// What is synced as one with a file, as far as files can tell.
fn synced_with(input: &Input, rendered: Option<&Rendered>, object: Option<&Object>) -> PathBuf {
    let root = object.map(Object::root).filter(|it| rendered.is_some_and(|own| own.path != *it));
    let nearest = || {
        let Rendered { snapshot, path, .. } = rendered?;
        path::ancestors(path).find(|it| snapshot.tree.kustomization(it).is_some())
    };
    root.or_else(nearest).map_or_else(|| input.folder.clone(), |it| PathBuf::from("/").join(it))
}

/// Whether it is a Go template, such as a Composition or a scaffolder keeps.
fn has_actions(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    text.contains("{{") && text.contains("}}")
}

fn repeated(first: &str) -> Fault {
    Fault::new("metadata.name", Code::DuplicateManifest, format!("is also defined at {first}"))
        .with_hint("if the two are synced together, kustomize fails and Argo CD applies only one")
}
