//! What a caller asks to have done. Each comes to a create, an update or a delete.

use serde::Serialize;
use strum::VariantNames;
use utoipa::ToSchema;

use crate::model::{Action, Code, Fault, FieldPath};

#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, ToSchema, strum::EnumString, VariantNames,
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
