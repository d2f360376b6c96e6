//! What `validate` prints, for people and for programs.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;

use crate::catalog::Broken;
use crate::manifest::{Document, Position, ReadError};
use crate::model::{Code, Fault, FieldPath};
use crate::output::on_one_line;

#[derive(Serialize)]
pub struct Report {
    pub valid: bool,
    manifests: Vec<Entry>,
    broken: Vec<Broken>,
}

/// One document, or a file that could not be read into documents.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub file: String,
    pub line: usize,
    pub api_version: Option<String>,
    pub kind: Option<String>,
    pub namespace: Option<String>,
    pub name: Option<String>,
    pub valid: bool,
    pub skipped: bool,
    /// With `--base`: the change takes it off the cluster.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub deleted: bool,
    pub errors: Vec<Located>,
    pub warnings: Vec<Located>,
}

#[derive(Serialize)]
pub struct Located {
    #[serde(flatten)]
    fault: Fault,
    #[serde(flatten)]
    position: Position,
}

impl Entry {
    pub fn new(file: String, document: &Document) -> Self {
        Self::of(file, Some(document), &document.object)
    }

    /// For an object that a document is rendered as, or a template.
    pub fn of(file: String, document: Option<&Document>, object: &Value) -> Self {
        let line = document.map_or(Position::START, |it| it.position(&FieldPath::root())).line;
        Self { line, ..Self::about(file, object) }
    }

    pub fn skipped(file: String) -> Self {
        Self { skipped: true, ..Self::of(file, None, &Value::Null) }
    }

    fn about(file: String, object: &Value) -> Self {
        let text = |pointer| object.pointer(pointer).and_then(Value::as_str).map(Into::into);
        Self {
            file,
            api_version: text("/apiVersion"),
            kind: text("/kind"),
            namespace: text("/metadata/namespace"),
            name: text("/metadata/name"),
            valid: true,
            ..Self::default()
        }
    }

    pub fn unreadable(file: String, error: &ReadError) -> Self {
        let position = error.position.unwrap_or(Position::START);
        let fault = Fault::new(FieldPath::root(), error.code(), &error.message);
        Self::faulty(file, Located { fault, position })
    }

    pub fn unchecked(file: &str) -> Self {
        let fault = Fault::new(
            "",
            Code::UncheckedFile,
            "is a link, or not named like YAML or JSON, and so cannot be checked",
        );
        Self::faulty(file.to_owned(), Located { fault, position: Position::START })
    }

    fn faulty(file: String, error: Located) -> Self {
        Self { file, line: error.position.line, errors: vec![error], ..Self::default() }
    }

    pub fn record(
        &mut self,
        document: Option<&Document>,
        errors: Vec<Fault>,
        warnings: Vec<Fault>,
    ) {
        let locate = |faults: Vec<Fault>| {
            let located = faults.into_iter().map(|fault| match document {
                Some(it) => {
                    Located { position: it.position(&fault.field), fault: it.explain(fault) }
                }
                None => Located { position: Position::START, fault },
            });
            let mut located: Vec<_> = located.collect();
            located.sort_by_key(|it| it.position);
            located
        };
        self.valid = errors.is_empty();
        self.errors = locate(errors);
        self.warnings = locate(warnings);
    }

    /// Such as `ValkeyCache payments/cart: `, with as much as the document says.
    fn subject(&self) -> String {
        match (&self.kind, &self.namespace, &self.name) {
            (Some(kind), Some(namespace), Some(name)) => format!("{kind} {namespace}/{name}: "),
            (Some(kind), None, Some(name)) => format!("{kind} {name}: "),
            (Some(kind), _, None) => format!("{kind}: "),
            (None, ..) => String::new(),
        }
    }
}

impl Report {
    pub fn new(manifests: Vec<Entry>, broken: Vec<Broken>) -> Self {
        Self { valid: manifests.iter().all(|entry| entry.valid), manifests, broken }
    }

    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut *out, self)?;
        writeln!(out)?;
        out.flush()
    }

    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        for entry in &self.manifests {
            for (severity, faults) in [("error", &entry.errors), ("warning", &entry.warnings)] {
                for Located { fault, position } in faults {
                    let (file, subject) = (&entry.file, entry.subject());
                    let deleting = if entry.deleted { "deleting " } else { "" };
                    let line = format!("{file}:{position}: {severity}: {deleting}{subject}{fault}");
                    writeln!(out, "{}", on_one_line(&line))?;
                }
            }
        }
        let skipped = self.manifests.iter().filter(|entry| entry.skipped).count();
        let invalid = self.manifests.iter().filter(|entry| !entry.valid).count();
        let valid = self.manifests.len() - skipped - invalid;
        writeln!(out, "{valid} valid, {invalid} invalid, {skipped} skipped")?;
        out.flush()
    }
}
