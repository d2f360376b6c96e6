//! What a request does to one resource, and to one file.

use ipnet::IpNet;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest as _, Sha256};
use utoipa::ToSchema;

use super::{Digest, FieldPath, Handover, HandoverStep, Preview, ResourceId, Scope};

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, strum::Display,
)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    #[default]
    Create,
    Update,
    Delete,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    pub resource: ResourceId,
    pub owner: Option<String>,
    /// Set when the change gives the resource another owner.
    pub old_owner: Option<String>,
    /// The file that holds the manifest, or will.
    pub path: String,
    /// The object as Git rendered it when the request was made.
    pub old: Option<Value>,
    /// The object as Git is to render it. Null for a deletion.
    pub new: Value,
    /// The address ranges that the new manifest has and the old one had not.
    pub ranges: Vec<IpNet>,
    /// The unique values that the new manifest has and the old one had not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unique: Vec<UniqueValue>,
    /// The resources that the new manifest newly names, of those that existed at the plan.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub references: Vec<Reference>,
    #[serde(default)]
    pub source: Source,
    /// None in a plan that asks for none, and in a request from before there were any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub preview: Option<Preview>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub handover: Option<Handover>,
}

/// A value, or a combination of values, that no two resources of a product may have.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct UniqueValue {
    /// Of a combination, the first field.
    pub field: FieldPath,
    /// Of the product, the fields and their values.
    pub digest: Digest,
}

/// A resource that a change counts on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reference {
    pub resource: ResourceId,
    /// Otherwise it was on the cluster only, as the part of another resource is.
    pub is_in_git: bool,
}

/// How Git comes to a change's object.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Source {
    /// The name of the delivery that applies it, if one is known.
    pub delivery: Option<String>,
    /// The fields whose values we cannot learn. They stand in the object as they are written.
    pub unknown: Vec<FieldPath>,
    /// For a create: what was asked for, where its environment adds to that.
    pub asked: Option<Value>,
    /// For a create: it gets no file of its own.
    pub shares_file: bool,
}

impl Change {
    pub fn action(&self) -> Action {
        match (&self.old, &self.new) {
            (None, _) => Action::Create,
            (Some(_), Value::Null) => Action::Delete,
            (Some(_), _) => Action::Update,
        }
    }

    pub fn step(&self) -> Option<HandoverStep> {
        self.handover.as_ref().map(|it| it.step)
    }

    /// The object that the cluster has before the change, which for an adoption Git has not.
    pub fn previous_on_cluster(&self) -> Option<&Value> {
        self.old.as_ref().or((self.step() == Some(HandoverStep::Adopt)).then_some(&self.new))
    }

    /// The new object without what its environment adds.
    pub fn asked(&self) -> &Value {
        self.source.asked.as_ref().unwrap_or(&self.new)
    }

    pub fn makes_file(&self) -> bool {
        self.old.is_none() && !self.source.shares_file
    }

    pub fn changes_something(&self) -> bool {
        self.old.as_ref() != Some(&self.new)
    }

    /// For readers of whom we know only that they may read the change.
    pub fn public_preview(&self) -> Option<Preview> {
        Some(self.preview.clone()?.seen_from(self.resource.namespace.as_deref(), |_| false))
    }

    pub fn scope(&self) -> Scope {
        self.resource.scope(self.owner.as_deref())
    }

    /// Both the old and the resulting object have to be authorized.
    pub fn scopes(&self) -> Vec<Scope> {
        let before = self.old_owner.as_deref().map(|owner| self.resource.scope(Some(owner)));
        std::iter::once(self.scope()).chain(before).collect()
    }
}

/// A file as a request leaves it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileChange {
    pub path: String,
    pub action: Action,
    /// Empty for a file that is deleted.
    pub content: String,
    /// A unified diff against the base branch.
    pub diff: String,
    /// The file may hold what the caller may not read, so `content` is empty, and `diff` has only
    /// the changed lines that are sure to be the request's own.
    #[serde(default)]
    pub withheld: bool,
}

/// Two address ranges are either apart, or one holds the other.
pub fn overlap(a: &IpNet, b: &IpNet) -> bool {
    a.contains(b) || b.contains(a)
}

/// A hash of the data, whatever the order of its keys.
pub fn digest_of(mut data: Value) -> Digest {
    data.sort_all_objects();
    format!("sha256:{}", hex::encode(Sha256::digest(data.to_string()))).into()
}
