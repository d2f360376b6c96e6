//! The changes that Git may not show yet, which quotas have to count.

use std::collections::HashSet;

use jiff::Timestamp;
use sqlx::{AnyConnection, AssertSqlSafe};

use super::clause::{NO_PARENT, phase_is};
use super::rows::{from_json, parse};
use super::{Error, Result, Store, Writer};
use crate::model::{Change, Phase, RequestId, Target};

#[derive(Debug, Clone, PartialEq)]
pub struct Pending {
    pub request: RequestId,
    pub change: Change,
    pub target: Target,
    /// When its request was last saved, which is no earlier than the merge. None while it is open.
    pub merged_by: Option<Timestamp>,
}

/// A condition for storing a request. It is tested while no other request can be stored.
pub trait Precondition: Sync {
    /// As for [`Store::pending`]. None where there is nothing to test.
    fn since(&self) -> Option<Timestamp>;
    fn holds(&self, pending: &[Pending]) -> bool;
}

/// No condition.
impl Precondition for () {
    fn since(&self) -> Option<Timestamp> {
        None
    }

    fn holds(&self, _: &[Pending]) -> bool {
        true
    }
}

impl Store {
    /// The changes of open requests, and for each resource the last that was merged, unless its
    /// request has been quiet since before `since`.
    pub async fn pending(&self, since: Timestamp) -> Result<Vec<Pending>> {
        pending(&mut *self.pool.acquire().await?, since).await
    }
}

/// Gives [`Error::PreconditionFailed`] where it does not hold.
pub(super) async fn require(writer: &mut Writer, precondition: &dyn Precondition) -> Result<()> {
    match precondition.since() {
        Some(since) if !precondition.holds(&pending(writer.db(), since).await?) => {
            Err(Error::PreconditionFailed)
        }
        _ => Ok(()),
    }
}

async fn pending(db: &mut AnyConnection, since: Timestamp) -> Result<Vec<Pending>> {
    let query =
        sqlx::query_as::<_, (String, String, String, String, String, i64)>(AssertSqlSafe(format!(
        "SELECT r.id, r.phase, c.body, r.repository, r.base_branch, r.updated_at FROM requests r
         JOIN changes c ON c.request_id = r.id AND c.revision = r.revision
         WHERE ({} OR r.updated_at >= $1 AND {})
         AND {NO_PARENT} ORDER BY r.id DESC",
        phase_is(Phase::is_open),
        phase_is(Phase::has_taken_effect)
    )));
    let (mut found, mut merged) = (Vec::new(), HashSet::new());
    let rows = query.bind(since.as_millisecond()).fetch_all(db).await?;
    for (id, phase, body, repository, branch, updated_at) in rows {
        let change: Change = from_json(&body)?;
        let is_open = parse::<Phase>(&phase)?.is_open();
        if is_open || merged.insert(change.resource.clone()) {
            let merged_by = Timestamp::from_millisecond(updated_at).ok().filter(|_| !is_open);
            let target = Target { repository, branch };
            found.push(Pending { request: parse(&id)?, change, target, merged_by });
        }
    }
    Ok(found)
}
