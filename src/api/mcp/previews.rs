//! A preview as an agent gets it.

use serde::Serialize;
use utoipa::ToSchema;

use super::untrusted::{Name, Untrusted};
use crate::model::{PartAction, PartChange, Preview, PreviewSource};

/// So that a large resource does not fill the agent's context.
const MOST_PARTS: usize = 50;

/// What a change does in the cloud.
#[derive(Serialize, ToSchema)]
pub struct MarkedPreview {
    /// Null when there is no preview.
    source: Option<PreviewSource>,
    complete: bool,
    /// Why it is not complete.
    why: Option<Untrusted>,
    /// Tell the user of each that is deleted or orphaned. Those come first.
    parts: Vec<MarkedPart>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct MarkedPart {
    action: PartAction,
    name: Name,
    kind: Name,
    external_name: Option<Name>,
    /// For an update, each field with its old and new value.
    fields: Option<Untrusted>,
}

impl From<&Preview> for MarkedPreview {
    fn from(Preview { source, complete, why, parts, .. }: &Preview) -> Self {
        let cut = (parts.len() > MOST_PARTS)
            .then(|| format!("only {MOST_PARTS} of {} parts are listed", parts.len()));
        let why = why.iter().chain(&cut).cloned().reduce(|one, other| one + "\n" + &other);
        Self {
            source: *source,
            complete: *complete && cut.is_none(),
            why: why.map(Into::into),
            parts: parts.iter().take(MOST_PARTS).map(Into::into).collect(),
        }
    }
}

impl From<&PartChange> for MarkedPart {
    fn from(part: &PartChange) -> Self {
        let fields = || part.fields.iter().map(|it| format!("{it}\n")).collect::<String>().into();
        Self {
            action: part.action,
            name: [&part.within[..], std::slice::from_ref(&part.name)].concat().join("/").into(),
            kind: (&part.kind).into(),
            external_name: part.external_name.as_ref().map(Into::into),
            fields: (part.action == PartAction::Update).then(fields),
        }
    }
}
