//! Reading an input into documents that remember where each field was written.

use std::sync::Arc;

use serde_json::Value;

use super::error::ReadError;
use super::node::{Form, Node, Style};
use super::position::Position;
use super::size::Size;
use super::source::Source;
use super::{dialect, json, scalar, yaml};
use crate::model::{Code, Fault, FieldPath, Step};

/// A group, a version and a kind, each as long as Kubernetes allows.
const LONGEST_TYPE: usize = 253 + 1 + 63 + 63;

/// One document that is not empty, or one item of a `List`.
#[derive(Debug, Clone)]
pub struct Document {
    /// Unquoted values have the type that kubectl gives them. Keys are the text as written.
    pub object: Value,
    pub(super) root: Node,
    pub(super) source: Arc<Source>,
    pub(super) syntax: Syntax,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Yaml,
    Json,
}

/// Reads YAML or JSON as kubectl does.
pub fn read(bytes: &[u8]) -> Result<Vec<Document>, ReadError> {
    read_within(bytes, usize::MAX)
}

/// As [`read`], but it stops after so many values, aliased ones included.
pub fn read_within(bytes: &[u8], most_values: usize) -> Result<Vec<Document>, ReadError> {
    let mut documents = Vec::new();
    read_roots(bytes, most_values)?.into_iter().for_each(|it| it.unpack_into(&mut documents));
    Ok(documents)
}

/// As [`read`], but with each `List` and each empty document left as it is.
pub fn read_packed(bytes: &[u8]) -> Result<Vec<Document>, ReadError> {
    read_roots(bytes, usize::MAX)
}

/// As [`read_packed`], for a text inside a request's body.
pub fn read_embedded(text: &str) -> Result<Vec<Document>, ReadError> {
    read_roots(text.as_bytes(), Size::MOST_VALUES)
}

fn read_roots(bytes: &[u8], most_values: usize) -> Result<Vec<Document>, ReadError> {
    let source = Arc::new(Source::decode(bytes)?);
    let (roots, syntax) = parse(&source, most_values)?;
    let document = |root: Node| Document {
        object: root.to_value(),
        root,
        source: Arc::clone(&source),
        syntax,
    };
    Ok(roots.into_iter().map(document).collect())
}

/// As [`read`], for a file that kubectl and kustomize will have to read as it stands.
pub fn read_portable(bytes: &[u8]) -> Result<Vec<Document>, ReadError> {
    let documents = read(bytes)?;
    if let Some(document) = documents.first().filter(|it| it.syntax == Syntax::Yaml) {
        dialect::check(&document.source)?;
    }
    Ok(documents)
}

/// Reads exactly one JSON value, of no more values than a request's body may have.
pub fn read_json(bytes: &[u8]) -> Result<Document, ReadError> {
    let source = Arc::new(Source::decode(bytes)?);
    let mut roots = json::parse(&source, Size::MOST_VALUES)?.into_iter();
    let (offset, message) = match (roots.next(), roots.next()) {
        (Some(root), None) => {
            return Ok(Document { object: root.to_value(), root, source, syntax: Syntax::Json });
        }
        (_, Some(second)) => (second.span.start, "not valid JSON: more follows the first value"),
        (None, None) => (0, "not valid JSON: the input is empty"),
    };
    Err(source.error(Code::MalformedJson, offset, message))
}

/// What begins with a brace is JSON, unless it only makes sense as YAML.
fn parse(source: &Source, most_values: usize) -> Result<(Vec<Node>, Syntax), ReadError> {
    let as_yaml = || yaml::parse(source, most_values).map(|roots| (roots, Syntax::Yaml));
    let Some(inside) = source.text.trim_start().strip_prefix('{') else { return as_yaml() };
    match json::parse(source, most_values) {
        Err(as_json) if as_json.code() == Code::MalformedJson => as_yaml().map_err(|error| {
            let meant_json =
                inside.trim_start().starts_with(['"', '/']) && !inside.contains("\n---");
            if meant_json && error.code() == Code::MalformedYaml { as_json } else { error }
        }),
        result => result.map(|roots| (roots, Syntax::Json)),
    }
}

impl Document {
    /// Where a field's key was written, or its nearest ancestor's when it is absent.
    pub fn position(&self, field: &FieldPath) -> Position {
        let offset =
            self.nodes_along(field).last().map_or(self.root.span.start, |(offset, _)| offset);
        self.source.position(offset)
    }

    /// Rewords a fault whose cause is a missing pair of quotes.
    ///
    /// By the time that a schema sees `1.30` it is the number 1.3, so only the text can say what
    /// to write instead.
    pub fn explain(&self, fault: Fault) -> Fault {
        let Some((written, value)) = self.unquoted(&fault.field) else { return fault };
        let read_as = scalar::type_name(value);
        let quoted = format!("\"{written}\"");
        let message = match fault.code {
            Code::WrongType if fault.message.contains("string") => {
                format!("must be a string, but without quotes {written} is {read_as}")
            }
            // The message lists the choices, and one of them is this very text.
            Code::InvalidValue if fault.message.contains(&quoted) => {
                format!("{quoted} is allowed, but without quotes {written} is {read_as}")
            }
            _ => return fault,
        };
        Fault { message, hint: Some(format!("quote it: {quoted}")), ..fault }
    }

    /// The spelling and the value of a field, if it is a number or a boolean without quotes.
    fn unquoted(&self, field: &FieldPath) -> Option<(&str, &Value)> {
        let (_, node) = self.nodes_along(field).nth(field.steps().len().checked_sub(1)?)?;
        match node.target() {
            Node { span, form: Form::Scalar { value, style: Style::Plain } }
                if value.is_number() || value.is_boolean() =>
            {
                Some((&self.source.text[span.clone()], value))
            }
            _ => None,
        }
    }

    /// The nodes on the way to a field, as far as they exist.
    fn nodes_along(&self, field: &FieldPath) -> impl Iterator<Item = (usize, &Node)> {
        field.steps().iter().scan(&self.root, |node, step| {
            let (offset, child) = node.child(step)?;
            *node = child;
            Some((offset, child))
        })
    }

    /// Adds this document, or the items of a `List`, leaving out what is empty.
    fn unpack_into(mut self, documents: &mut Vec<Self>) {
        let Some(item_kind) = self.item_kind() else {
            documents.extend(Some(self).filter(|document| !document.object.is_null()));
            return;
        };
        let Value::Array(items) = self.object["items"].take() else { return };
        let nodes = self.root.child(&Step::Key("items".into())).map(|(_, list)| list.items());
        let nodes = nodes.unwrap_or_default().to_vec();
        // Lists may be nested, and each would hold a copy of all that is inside it.
        drop(self.root);
        // The API's own lists, such as `BucketList`, may leave the type out of their items.
        let api_version = self.object["apiVersion"].as_str().unwrap_or_default();
        let is_type = !item_kind.is_empty() && api_version.len() + item_kind.len() <= LONGEST_TYPE;
        for (mut object, root) in items.into_iter().zip(nodes) {
            if let Some(item) = object.as_object_mut().filter(|_| is_type) {
                item.entry("apiVersion").or_insert_with(|| api_version.into());
                item.entry("kind").or_insert_with(|| item_kind.as_str().into());
            }
            let source = Arc::clone(&self.source);
            Self { object, root, source, syntax: self.syntax }.unpack_into(documents);
        }
    }

    /// `Bucket` for a `BucketList`, empty for a `List`, and `None` for what is not a list.
    fn item_kind(&self) -> Option<String> {
        let kind = self.object["kind"].as_str()?.strip_suffix("List")?;
        let items = self.object.get("items")?;
        (items.is_array() || items.is_null()).then(|| kind.to_owned())
    }
}
