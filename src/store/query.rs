//! Reading requests.

use super::clause::Values;
use super::rows::{self, load_requests};
use super::{Result, Store};
use crate::model::{Phase, Request, RequestId, ResourceId, Scope};

#[derive(Debug, Default)]
pub struct RequestFilter {
    pub phase: Option<Phase>,
    pub requester: Option<String>,
    pub control_plane: Option<String>,
    pub product: Option<String>,
    pub namespace: Option<String>,
    pub resource: Option<ResourceId>,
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
        let mut values = Values::default();
        let all_readable = |scopes: &[Scope]| scopes.iter().all(&readable);
        let Some(scopes) = values.scopes_in(&self.pool, "changes", all_readable).await? else {
            return Ok((Vec::new(), 0));
        };
        let of_change = [
            values.and_equal("c.control_plane", filter.control_plane.as_ref()),
            values.and_equal("c.resource", filter.resource.as_ref().map(ResourceId::key)),
            values.and_equal("c.product", filter.product.as_ref()),
            values.and_equal("c.namespace", filter.namespace.as_ref()),
        ];
        let mut clause = [
            format!("NOT EXISTS ({CHANGES_OF_REQUEST} AND c.scopes NOT IN ({scopes}))"),
            format!(" AND EXISTS ({CHANGES_OF_REQUEST}{})", of_change.concat()),
            values.and_equal("r.phase", filter.phase),
            values.and_equal("r.requester_id", filter.requester.as_ref()),
        ]
        .concat();
        let total = values.count(&self.pool, &format!("requests r WHERE {clause}")).await?;

        clause.extend(before.map(|id| format!(" AND r.id < {}", values.bind(id))));
        let page = format!("{clause} ORDER BY r.id DESC LIMIT {limit}");
        Ok((self.load(&page, &values.0).await?, total))
    }

    async fn load(&self, clause: &str, values: &[String]) -> Result<Vec<Request>> {
        load_requests(&mut *self.pool.acquire().await?, clause, values).await
    }
}
