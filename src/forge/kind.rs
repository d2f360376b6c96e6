//! The forges that can be configured, and how each can merge.

use serde::Deserialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    Builtin,
    Gitea,
    Github,
    Gitlab,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum MergeMethod {
    #[default]
    Merge,
    Squash,
    Rebase,
    FastForward,
}

impl Kind {
    pub fn merge_methods(self) -> &'static [MergeMethod] {
        use MergeMethod::*;
        match self {
            // It tells that a pull request is merged by finding its head in the base branch.
            Self::Builtin => &[Merge],
            Self::Gitea => &[Merge, Squash, Rebase, FastForward],
            Self::Github => &[Merge, Squash, Rebase],
            Self::Gitlab => &[Merge, Squash],
        }
    }
}
