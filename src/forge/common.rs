//! Steps that are the same on every hosted forge.

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use url::Url;

use super::rest::{Rest, Route, without_addresses};
use super::{Activity, Error, Forge, Merge, NewPull, Pull, PullState, Result};

/// A pull request's head or base, as GitHub and Gitea give it.
#[derive(Clone, serde::Deserialize)]
pub struct End {
    pub sha: String,
    pub r#ref: String,
}

/// How many pull requests one poll asks for.
pub const PAGE_SIZE: &str = "20";
/// Later pages are read only to catch up, and are not worth keeping.
const PAGES_KEPT: u32 = 3;

pub const LACKS_APPROVALS: &str = "it lacks required approvals";
pub const CHANGES_REQUESTED: &str = "a reviewer has requested changes";
pub const DRAFT: &str = "it is marked as a draft";
pub const CONFLICT: &str = "it conflicts with the base branch";
pub const UNDECIDED: &str = "the forge is still working out whether it can be merged";
pub const NO_RIGHT: &str = "our account has no right to merge it";

/// `list` is sorted by the last change, newest first.
pub async fn changed_since<T: DeserializeOwned + Into<Activity>>(
    rest: &Rest,
    list: Url,
    since: Timestamp,
    is_constant: bool,
) -> Result<Vec<Activity>> {
    let mut changed = Vec::<Activity>::new();
    for page in 1.. {
        let url = list.clone().with(&[("page", &page.to_string())]);
        let reply = match is_constant && page <= PAGES_KEPT {
            true => rest.read_again(url).await?,
            false => rest.read(url).await?,
        };
        let listed: Vec<Activity> = reply.json::<Vec<T>>()?.into_iter().map(T::into).collect();
        let goes_on = reply.has_next_page() && listed.last().is_some_and(|it| it.at >= since);
        changed.extend(listed.into_iter().filter(|it| it.at >= since));
        if !goes_on {
            break;
        }
    }
    Ok(changed)
}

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
pub async fn after_closing<T>(forge: &impl Forge, number: u64, closing: Result<T>) -> Result<Pull> {
    let pull = forge.get(number).await?;
    if matches!(pull.state, PullState::Open { .. }) {
        closing?;
    }
    Ok(pull)
}

/// The answer to a merge of `head`, unless the pull request is still open at that commit.
pub fn moved_on(state: &PullState, head: &str) -> Option<Merge> {
    match state {
        PullState::Merged { .. } => Some(Merge::Done),
        PullState::Closed => Some(Merge::Refused("it is closed".to_owned())),
        PullState::Open { head: now, .. } if now == head => None,
        PullState::Open { .. } => Some(Merge::Busy("its head has moved".to_owned())),
    }
}

pub fn thrown_out(reason: Option<&str>) -> Merge {
    let reason = reason.map(|it| format!(" ({})", without_addresses(it))).unwrap_or_default();
    Merge::Refused(format!(
        "it was taken out of the merge queue{reason}; amend it, or queue it again on the forge"
    ))
}

/// The names of the required checks that have not passed.
#[derive(Default)]
pub struct Checks {
    pub failed: Vec<String>,
    pub unfinished: Vec<String>,
}

impl Checks {
    pub fn failure(&self) -> Merge {
        Merge::Refused(naming("required checks have failed", &self.failed))
    }

    pub fn waiting(&self) -> Merge {
        Merge::Checking(naming("required checks have not finished", &self.unfinished))
    }
}

fn naming(sentence: &str, names: &[String]) -> String {
    let mut names = names.to_vec();
    names.sort();
    names.dedup();
    match names.is_empty() {
        true => sentence.to_owned(),
        false => without_addresses(&format!("{sentence}: {}", names.join(", "))),
    }
}
