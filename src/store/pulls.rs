//! Pull requests as polls and webhooks find them, and our comment on each.

use jiff::Timestamp;

use super::clause::{NO_PARENT, phase_is};
use super::rows::{from_json, parse, time, to_json};
use super::{Job, JobKind, Result, Store, Writer, jobs};
use crate::model::{FileVersions, Phase, PullNumber, Request, RequestId, WaitingFor};
use sqlx::AssertSqlSafe;

/// A request in review.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OpenPull {
    pub request: RequestId,
    pub base_branch: String,
    pub created_at: Timestamp,
    pub number: PullNumber,
    pub head: String,
    pub file_versions: FileVersions,
    /// It waits for more than a review.
    pub is_blocked: bool,
    /// It is woken when its turn to merge comes.
    pub is_in_merge_queue: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Comment {
    pub id: u64,
    pub text: String,
}

impl Store {
    /// Oldest first.
    pub async fn open_pulls(&self, repository: &str) -> Result<Vec<OpenPull>> {
        let query = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT r.id, r.base_branch, r.created_at, COALESCE(p.number, 0), COALESCE(p.head, ''),
                 COALESCE(p.footing, '{{}}'), COALESCE(p.is_blocked, 1), COALESCE(l.place, 0)
             FROM requests r LEFT JOIN pull_requests p ON p.request_id = r.id
             LEFT JOIN merge_line l ON l.request_id = r.id
             WHERE {} AND r.repository = $1
             AND {NO_PARENT} ORDER BY r.id",
            phase_is(|phase| phase == Phase::InReview)
        )));
        type Row = (String, String, i64, i64, String, String, i64, i64);
        let pull = |(id, base_branch, created_at, number, head, versions, blocked, place): Row| {
            Ok(OpenPull {
                request: parse(&id)?,
                base_branch,
                created_at: time(created_at)?,
                number: PullNumber(number.cast_unsigned()),
                head,
                file_versions: from_json(&versions)?,
                is_blocked: blocked != 0,
                is_in_merge_queue: place != 0,
            })
        };
        query.bind(repository).fetch_all(&self.pool).await?.into_iter().map(pull).collect()
    }

    /// Wakes the unmerged requests whose pull request has one of these numbers or heads.
    pub async fn wake_pulls(
        &self,
        repository: &str,
        numbers: &[PullNumber],
        heads: &[String],
    ) -> Result<()> {
        let unmerged = format!(
            "SELECT r.id FROM requests r JOIN pull_requests p ON p.request_id = r.id
             WHERE {} AND p.repository = $1
             AND (p.number = $2 OR p.head = $3)",
            phase_is(Phase::may_be_merged)
        );
        let commits = heads.iter().filter(|it| it.bytes().all(|byte| byte.is_ascii_hexdigit()));
        let keys = numbers
            .iter()
            .map(|it| (it.0.cast_signed(), "-"))
            .chain(commits.map(|it| (0, it.as_str())));
        let mut found = Vec::new();
        for (number, head) in keys.collect::<Vec<_>>() {
            let query = sqlx::query_scalar::<_, String>(AssertSqlSafe(unmerged.clone()))
                .bind(repository)
                .bind(number);
            for id in query.bind(head).fetch_all(&self.pool).await? {
                found.push(parse(&id)?);
            }
        }
        self.wake_requests(&found).await
    }

    /// Has our status posted on those of these pull requests that are not ours.
    pub async fn wake_foreign(&self, repository: &str, numbers: &[PullNumber]) -> Result<()> {
        for number in numbers {
            let ours =
                sqlx::query("SELECT 1 FROM pull_requests WHERE repository = $1 AND number = $2");
            let ours =
                ours.bind(repository).bind(number.0.cast_signed()).fetch_optional(&self.pool);
            if ours.await?.is_none() {
                let mut writer = self.write().await?;
                jobs::make_due(&mut writer, JobKind::Foreign, &format!("{repository}#{number}"))
                    .await?;
                self.commit(writer).await?;
            }
        }
        Ok(())
    }

    pub async fn comment(&self, id: RequestId) -> Result<Option<Comment>> {
        let query = sqlx::query_as(
            "SELECT comment_id, comment FROM pull_requests WHERE request_id = $1 AND comment IS NOT NULL",
        );
        let found: Option<(i64, String)> =
            query.bind(id.to_string()).fetch_optional(&self.pool).await?;
        Ok(found.map(|(id, text)| Comment { id: id.cast_unsigned(), text }))
    }

    pub async fn remember_comment(&self, job: &Job, comment: &Comment) -> Result<()> {
        let mut writer = self.write().await?;
        jobs::fence(&mut writer, job).await?;
        sqlx::query("UPDATE pull_requests SET comment_id = $1, comment = $2 WHERE request_id = $3")
            .bind(comment.id.cast_signed())
            .bind(&comment.text)
            .bind(&job.subject)
            .execute(writer.db())
            .await?;
        self.commit(writer).await
    }
}

impl Job {
    /// The repository and the number, if its subject is a pull request.
    pub fn pull(&self) -> Option<(&str, PullNumber)> {
        let (repository, number) = self.subject.rsplit_once('#')?;
        Some((repository, number.parse().ok()?))
    }
}

/// Follows a save of the request.
pub(super) async fn record(writer: &mut Writer, request: &Request) -> Result<()> {
    let (Some(pull), id) = (request.state.pull(), request.id.to_string()) else { return Ok(()) };
    // From the merge on, the row is only for our comment.
    let proposal = request.state.proposal();
    sqlx::query(
        "INSERT INTO pull_requests (request_id, repository, number, head, footing, is_blocked)
         VALUES ($1, $2, $3, $4, $5, $6)
         ON CONFLICT (request_id) DO UPDATE SET number = $3, head = $4, footing = $5, is_blocked = $6",
    )
    .bind(&id)
    .bind(&request.target.repository)
    .bind(pull.number.0.cast_signed())
    .bind(proposal.map_or("", |proposal| &proposal.head))
    .bind(to_json(proposal.map_or(&FileVersions::new(), |proposal| &proposal.file_versions))?)
    .bind(i64::from(!request.waits_for(WaitingFor::Review) || request.is_taken_over()))
    .execute(writer.db())
    .await?;
    match request.state.merged() {
        Some(_) => jobs::make_due(writer, JobKind::Comment, &id).await,
        None => Ok(()),
    }
}
