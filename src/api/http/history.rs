//! `/v1/resources/…/history`

use axum::Json;
use axum::extract::{Path, Query, State};
use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use super::app::App;
use super::catalog::{OnPlane, PageQuery};
use super::records::FieldChange;
use crate::model::{Action, Caller, Problem, RequestId};
use crate::service::HistoryEntry;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct History {
    items: Vec<Version>,
    /// Pass it as `cursor` to get the next page. Null on the last one. Any page may be short.
    next_cursor: Option<String>,
}

/// What one commit did to the resource.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = HistoryEntry)]
struct Version {
    commit: String,
    #[schema(value_type = String, format = DateTime)]
    at: Timestamp,
    /// Who made the request, or else the name that the commit gives.
    author: String,
    /// Null for a push by hand, and for a request that the caller may not read.
    request: Option<RequestId>,
    action: Action,
    /// The file of its manifest or template.
    path: String,
    /// Set when that was another before.
    moved_from: Option<String>,
    /// How the rendered object differs.
    fields: Vec<FieldChange>,
}

impl From<HistoryEntry> for Version {
    fn from(entry: HistoryEntry) -> Self {
        let HistoryEntry { commit, at, author, request, path, moved_from, old, new } = entry;
        let action = if old.is_null() { Action::Create } else { Action::Update };
        let fields = FieldChange::between(&old, &new);
        Self { commit, at, author, request, action, path, moved_from, fields }
    }
}

/// Read a resource's history, newest first
///
/// It comes from Git, so it has pushes by hand, moved files, and changes to a base or to values.
#[utoipa::path(get, path = "/v1/resources/{product}/{namespace}/{name}/history", tag = "Resources",
    params(("product" = String, Path), ("namespace" = String, Path, description = "`-` for none"),
        ("name" = String, Path), OnPlane, PageQuery),
    responses((status = OK, description = "The commits that changed it", body = History)))]
pub async fn get_history(
    State(app): State<App>,
    caller: Caller,
    Path((product, namespace, name)): Path<(String, String, String)>,
    Query(on): Query<OnPlane>,
    Query(page): Query<PageQuery>,
) -> Result<Json<History>, Problem> {
    let (place, plane) = ([&*product, &namespace, &name], on.control_plane.as_deref());
    let (entries, next_cursor) =
        app.service.histories.of(&caller, plane, place, &page.paging()?).await?;
    Ok(Json(History { items: entries.into_iter().map(Into::into).collect(), next_cursor }))
}
