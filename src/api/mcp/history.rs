//! The tool that reads a resource's history.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::session::Session;
use super::tool::{Tool, paging};
use super::untrusted::{Name, Untrusted, field_lines};
use crate::model::{Problem, RequestId};
use crate::service::HistoryEntry;

/// See who has changed which fields of a resource and when, newest first. It comes from Git, so
/// pushes by hand are in it. A request in it can be undone with revert.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ResourceHistory {
    /// Its id, kind or alias.
    product: String,
    /// "-" for a cluster-scoped resource.
    namespace: String,
    name: String,
    /// Leave it out for the default one.
    control_plane: Option<String>,
    /// The nextCursor of the page before.
    cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct History {
    items: Vec<HistoryLine>,
    next_cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct HistoryLine {
    commit: String,
    #[schema(value_type = String)]
    at: Timestamp,
    author: Name,
    request: Option<RequestId>,
    moved_from: Option<Name>,
    /// Each field with its old and new value.
    fields: Untrusted,
}

impl Tool for ResourceHistory {
    const NAME: &str = "resource_history";
    const TITLE: &str = "Read a resource's history";
    type Output = History;

    async fn call(self, Session { service, caller }: &Session) -> Result<Self::Output, Problem> {
        let (place, paging) =
            ([&*self.product, &self.namespace, &self.name], paging(self.cursor.as_deref())?);
        let (entries, next_cursor) =
            service.histories.of(caller, self.control_plane.as_deref(), place, &paging).await?;
        let line = |it: HistoryEntry| HistoryLine {
            fields: field_lines(&it.old, &it.new),
            commit: it.commit,
            at: it.at,
            author: it.author.into(),
            request: it.request,
            moved_from: it.moved_from.map(Into::into),
        };
        Ok(History { items: entries.into_iter().map(line).collect(), next_cursor })
    }
}
