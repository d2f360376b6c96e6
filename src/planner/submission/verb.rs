//! What a caller asks to have done. Each comes to a create, an update or a delete.

use serde::Serialize;
use strum::VariantNames;
use utoipa::ToSchema;
use utoipa::openapi::{ObjectBuilder, OneOfBuilder, Ref, Type};

use crate::model::{Action, Code, Fault, FieldPath};

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, strum::EnumString, VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Verb {
    #[default]
    Create,
    Update,
    Delete,
    Apply,
    Adopt,
    TakeOver,
    Manage,
    Move,
}

impl Verb {
    pub(super) fn read(word: &str, field: FieldPath) -> Result<Self, Fault> {
        word.parse().map_err(|_| {
            let message = format!("must be one of {}", Self::VARIANTS.join(", "));
            Fault::new(field, Code::UnknownAction, message)
                .suggesting(word, Self::VARIANTS.iter().copied())
        })
    }

    /// For OpenAPI. Generated clients pass an `Action` here, so that stays one of its forms.
    pub(super) fn schema() -> OneOfBuilder {
        let others =
            Self::VARIANTS.iter().filter(|it| !["create", "update", "delete"].contains(it));
        OneOfBuilder::new()
            .item(Ref::from_schema_name(Action::name()))
            .item(ObjectBuilder::new().schema_type(Type::String).enum_values(Some(others.copied())))
            .item(ObjectBuilder::new().schema_type(Type::Null))
            .description(Some(
                "`create` unless said otherwise. `apply` creates, or replaces the spec. `adopt` puts \
                 into Git what is on the cluster only. `take_over` observes a cloud resource, and \
                 `manage` follows it. `move` takes the next step from a claim to this composite.",
            ))
    }

    pub(super) fn may_come_to(self, action: Action) -> bool {
        match self {
            Self::Create | Self::Adopt | Self::TakeOver => action == Action::Create,
            Self::Update | Self::Manage => action == Action::Update,
            Self::Delete => action == Action::Delete,
            Self::Apply => action != Action::Delete,
            Self::Move => true,
        }
    }
}

impl From<Action> for Verb {
    fn from(action: Action) -> Self {
        match action {
            Action::Create => Self::Create,
            Action::Update => Self::Update,
            Action::Delete => Self::Delete,
        }
    }
}
