//! How a call to a forge can fail.

use std::time::Duration;

use crate::model::without_folders;

const LONGEST_MESSAGE: usize = 400;

/// Users see these words, so they hold no address and no token.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the forge did not answer: {0}")]
    Unreachable(&'static str),
    #[error("the forge's answer cannot be read; check forge and api_url")]
    Unreadable,
    #[error("the forge answered {status}: {message}")]
    Refused { status: u16, message: String },
    #[error("the forge refused a query: {0}")]
    Query(String),
    #[error("the GitHub App cannot sign in: {0}")]
    App(&'static str),
    #[error("the forge's rate limit is reached")]
    Limited { retry_after: Duration },
    #[error("the built-in forge failed: {}", without_folders(&format!("{:#}", .0)))]
    Builtin(anyhow::Error),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// A right that we lack, or something that this forge does not have.
    pub fn is_lasting(&self) -> bool {
        matches!(self, Self::Refused { status: 401 | 403..=405 | 422, .. })
    }
}

/// None for an answer that another try would not change.
pub(super) fn unless_refused<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.is_lasting() => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// A forge's words as one short line that users may see.
pub(super) fn without_addresses(text: &str) -> String {
    let words = text.split_whitespace().map(|it| if it.contains("://") { "[address]" } else { it });
    words.collect::<Vec<_>>().join(" ").chars().take(LONGEST_MESSAGE).collect()
}
