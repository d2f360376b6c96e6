//! The documents that `-f` names, and the way back from a fault to its file and line.

use serde_json::{Value, json};

use super::failure::{Failure, Result};
use crate::manifest::{self, Document};
use crate::model::{Fault, FieldPath, Step};

pub struct File {
    pub name: String,
    pub bytes: Vec<u8>,
}

/// Each with its file's name.
#[derive(Default)]
pub struct Documents(Vec<(String, Document)>);

impl Documents {
    pub fn read(files: Vec<File>) -> Result<Self> {
        let mut documents = Vec::new();
        for File { name, bytes } in files {
            let read = manifest::read(&bytes).map_err(|error| {
                let line = error.position.map(|it| format!(":{}", it.line)).unwrap_or_default();
                let sentence = format!("{name}{line}: {}", error.message);
                Failure::refused(&error.code().to_string(), sentence)
            })?;
            let is_kustomization = |it: &&str| name.rsplit(['/', '\\']).next() == Some(it);
            // What such a folder means is not what its files say.
            if manifest::KUSTOMIZATION_FILES.iter().any(is_kustomization) {
                let advice = "render it with kustomize build, and pass that to -f -";
                return Err(Failure::refused("cannot_render", format!("{name}: {advice}")));
            }
            documents.extend(read.into_iter().map(|it| (name.clone(), it)));
        }
        let body = documents
            .iter()
            .find(|(_, it)| it.object.get("kind").is_none() && it.object.get("product").is_some());
        if let Some((name, _)) = body.filter(|_| documents.len() > 1) {
            let sentence = format!("{name}: a request's body has to be the only document");
            return Err(Failure::refused("invalid", sentence));
        }
        match documents.is_empty() {
            true => Err(Failure::could_not_run("empty_body", "what -f names holds no document")),
            false => Ok(Self(documents)),
        }
    }

    /// One document may be a manifest or a request's body. Several are manifests.
    pub fn body(&self) -> Value {
        match &self.0[..] {
            [(_, only)] => only.object.clone(),
            all => {
                let items: Vec<_> = all.iter().map(|(_, it)| &it.object).collect();
                json!({"apiVersion": "v1", "kind": "List", "items": items})
            }
        }
    }

    /// Gives the errors and warnings of a reply their `file` and `line`.
    pub fn locate(&self, reply: &mut Value) {
        for list in ["errors", "warnings"] {
            for fault in reply.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten() {
                self.locate_fault(fault);
            }
        }
    }

    fn locate_fault(&self, fault: &mut Value) -> Option<()> {
        let field = FieldPath::from(fault.get("field")?.as_str()?);
        let ((file, document), field) = match (&self.0[..], field.steps()) {
            ([only], _) => (only, field),
            (several, [Step::Key(_), Step::Index(index), inner @ ..]) => {
                (several.get(*index)?, inner.iter().cloned().collect())
            }
            _ => return None,
        };
        fault["field"] = field.to_string().into();
        // The server got values, and cannot know that 1.3 was written 1.30.
        if let Ok(known) = serde_json::from_value::<Fault>(fault.clone()) {
            *fault = json!(document.explain(known));
        }
        (fault["file"], fault["line"]) = (json!(file), json!(document.position(&field).line));
        Some(())
    }
}
