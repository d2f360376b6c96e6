//! The queue in which approved requests wait to be merged into one branch.
//!
//! Only the first is brought up to date with the branch, so a merge costs one new commit and not
//! one for each pull request that it conflicts with.

use jiff::Timestamp;
use sqlx::AssertSqlSafe;

use super::rows::{now, time};
use super::{Job, Result, Store, Writer, jobs};
use crate::model::{Request, RequestId};

const FIRST: &str = "SELECT request_id FROM merge_line WHERE branch = $1 ORDER BY place LIMIT 1";
const BRANCH: &str = "SELECT branch FROM merge_line WHERE request_id = $1";

impl Store {
    /// Joins the queue, or stays in it. Gives since when the request has been first, if it is.
    /// Else it is woken once it is.
    pub async fn take_turn(&self, job: &Job, request: &Request) -> Result<Option<Timestamp>> {
        let id = request.id.to_string();
        let branch = format!("{}:{}", request.target.repository, request.target.branch);
        let mut writer = self.write().await?;
        jobs::fence(&mut writer, job).await?;
        sqlx::query(
            "INSERT INTO merge_line (request_id, branch, place)
             SELECT $1, $2, COALESCE(MAX(place), 0) + 1 FROM merge_line WHERE branch = $2
             ON CONFLICT DO NOTHING",
        )
        .bind(&id)
        .bind(&branch)
        .execute(writer.db())
        .await?;
        let first = sqlx::query_scalar(AssertSqlSafe(format!(
            "UPDATE merge_line SET first_since = COALESCE(first_since, $3)
             WHERE request_id = $2 AND request_id = ({FIRST}) RETURNING first_since"
        )));
        let since = first.bind(&branch).bind(&id).bind(now()).fetch_all(writer.db()).await?.pop();
        self.commit(writer).await?;
        since.map(time).transpose()
    }

    pub async fn leave_merge_queue(&self, id: RequestId) -> Result<()> {
        let place = sqlx::query(BRANCH).bind(id.to_string()).fetch_optional(&self.pool).await?;
        if place.is_none() {
            return Ok(());
        }
        let mut writer = self.write().await?;
        leave(&mut writer, id).await?;
        self.commit(writer).await
    }
}

pub(super) async fn leave(writer: &mut Writer, id: RequestId) -> Result<()> {
    let id = id.to_string();
    let branch: Option<String> =
        sqlx::query_scalar(BRANCH).bind(&id).fetch_optional(writer.db()).await?;
    let Some(branch) = branch else { return Ok(()) };
    sqlx::query("DELETE FROM merge_line WHERE request_id = $1")
        .bind(&id)
        .execute(writer.db())
        .await?;
    let next: Option<String> =
        sqlx::query_scalar(FIRST).bind(branch).fetch_optional(writer.db()).await?;
    match next {
        Some(next) => jobs::wake(writer, "id = $2", &next).await,
        None => Ok(()),
    }
}
