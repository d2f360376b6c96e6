//! Makes opening and closing a pull request safe to repeat.

use super::{Error, Forge, NewPull, Result};
use crate::model::{Pull, PullNumber, PullState};

/// What to make of a refusal to open `new`: an earlier call, whose reply was lost, may have.
pub async fn adopt(forge: &impl Forge, new: &NewPull, error: Error) -> Result<Pull> {
    match error {
        Error::Refused { status: 409 | 422, .. } => {
            forge.find(&new.base, &new.branch).await?.ok_or(error)
        }
        _ => Err(error),
    }
}

/// The state after a call to close. That fails for a merged pull request, which does not matter.
pub async fn after_closing<T>(
    forge: &impl Forge,
    number: PullNumber,
    closing: Result<T>,
) -> Result<Pull> {
    let pull = forge.get(number).await?;
    if matches!(pull.state, PullState::Open { .. }) {
        closing?;
    }
    Ok(pull)
}
