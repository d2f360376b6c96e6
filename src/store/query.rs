//! Reading requests.

use sqlx::AssertSqlSafe;

use super::rows::{self, from_json, load_requests};
use super::{Result, Store};
use crate::model::{Phase, Request, RequestId, ResourceId, Scope};

#[derive(Debug, Default)]
pub struct RequestFilter {
    pub phase: Option<Phase>,
    pub requester: Option<String>,
    pub control_plane: Option<String>,
    pub product: Option<String>,
    pub namespace: Option<String>,
}

const CHANGES_OF_REQUEST: &str =
    "SELECT 1 FROM changes c WHERE c.request_id = r.id AND c.revision = r.revision";

impl Store {
    pub async fn request(&self, id: RequestId) -> Result<Option<Request>> {
        Ok(self.load("r.id = $1", &[id.to_string()]).await?.pop())
    }

    /// The latest requests that change a resource, newest first, parents left out.
    pub async fn requests_for(&self, resource: &ResourceId) -> Result<Vec<Request>> {
        let clause = "r.id IN (SELECT request_id FROM changes WHERE resource = $1)
             AND NOT EXISTS (SELECT 1 FROM requests k WHERE k.parent_id = r.id)
             ORDER BY r.id DESC LIMIT 20";
        self.load(clause, &[resource.key()]).await
    }

    /// The resources whose latest request ended unmerged after `time`.
    pub async fn abandoned_since(&self, time: jiff::Timestamp) -> Result<Vec<ResourceId>> {
        let query = sqlx::query_scalar::<_, String>(
            "SELECT DISTINCT c.resource FROM requests r JOIN changes c ON c.request_id = r.id
             WHERE r.phase IN ('rejected', 'cancelled', 'failed') AND r.updated_at > $1
             AND NOT EXISTS (SELECT 1 FROM changes later JOIN requests l ON l.id = later.request_id
                 WHERE later.resource = c.resource AND l.created_at > r.updated_at)",
        );
        let keys = query.bind(time.as_millisecond()).fetch_all(&self.pool).await?;
        keys.iter().map(|key| rows::resource(key)).collect()
    }

    /// Up to `limit` requests older than `before`, newest first, and how many match in all. A
    /// request is left out unless `readable` accepts the scope of each of its changes.
    pub async fn requests(
        &self,
        filter: &RequestFilter,
        readable: impl Fn(&Scope) -> bool,
        before: Option<RequestId>,
        limit: usize,
    ) -> Result<(Vec<Request>, usize)> {
        let mut values = Vec::new();
        let mut bind = |value: String| {
            // PostgreSQL refuses NUL. No stored name has a control character, so nothing is lost.
            values.push(value.replace('\0', "\u{1}"));
            format!("${}", values.len())
        };

        let mut scopes = Vec::new();
        let stored = sqlx::query_scalar::<_, String>("SELECT DISTINCT scopes FROM changes");
        for scope in stored.fetch_all(&self.pool).await? {
            if from_json::<Vec<Scope>>(&scope)?.iter().all(&readable) {
                scopes.push(bind(scope));
            }
        }
        if scopes.is_empty() {
            return Ok((Vec::new(), 0));
        }
        let scopes = scopes.join(", ");
        let mut clause =
            format!("NOT EXISTS ({CHANGES_OF_REQUEST} AND c.scopes NOT IN ({scopes}))");

        let mut equal = |columns: &[(&str, &Option<String>)]| -> String {
            let given =
                columns.iter().filter_map(|(column, value)| Some((column, value.as_ref()?)));
            given
                .map(|(column, value)| format!(" AND {column} = {}", bind(value.clone())))
                .collect()
        };
        let phase = filter.phase.map(|phase| phase.to_string());
        clause += &equal(&[("r.phase", &phase), ("r.requester_id", &filter.requester)]);
        let of_change = equal(&[
            ("c.control_plane", &filter.control_plane),
            ("c.product", &filter.product),
            ("c.namespace", &filter.namespace),
        ]);
        clause += &format!(" AND EXISTS ({CHANGES_OF_REQUEST}{of_change})");

        let count = format!("SELECT COUNT(*) FROM requests r WHERE {clause}");
        let count = sqlx::query_scalar::<_, i64>(AssertSqlSafe(count));
        let total =
            values.iter().fold(count, |it, value| it.bind(value)).fetch_one(&self.pool).await?;

        if let Some(before) = before {
            values.push(before.to_string());
            clause += &format!(" AND r.id < ${}", values.len());
        }
        let requests =
            self.load(&format!("{clause} ORDER BY r.id DESC LIMIT {limit}"), &values).await?;
        Ok((requests, usize::try_from(total).unwrap_or_default()))
    }

    async fn load(&self, clause: &str, values: &[String]) -> Result<Vec<Request>> {
        load_requests(&mut *self.pool.acquire().await?, clause, values).await
    }
}
