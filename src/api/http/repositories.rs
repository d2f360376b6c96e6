//! `/v1/repositories` and `/v1/webhooks`

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode};
use serde::Serialize;
use utoipa::ToSchema;

use super::app::App;
use super::body::Body;
use super::catalog::PageQuery;
use crate::delivery::{Delivery, Origin};
use crate::inventory::Layout;
use crate::model::{Caller, Page, Problem, ResourceId};

/// A base branch, as it was last read.
#[derive(Serialize, ToSchema)]
#[schema(as = Repository)]
pub struct RepositoryRecord {
    repository: String,
    branch: String,
    commit: Option<String>,
    /// Set, to the reason, when this may be out of date.
    stale: Option<String>,
    deliveries: Vec<DeliveryRecord>,
    /// The kustomizations and files with resources that no known delivery applies.
    undelivered: Vec<Undelivered>,
    /// What does not render. Its resources are as last rendered, and cannot be changed.
    unrendered: Vec<Unrendered>,
    /// Files with an object that is left out, since its name or namespace is unknown.
    unnamed: Vec<String>,
    /// Files that do not parse. What they hold is not seen.
    unreadable: Vec<UnreadableFile>,
    /// Resources with several manifests. They cannot be changed or deleted by a request.
    duplicates: Vec<Duplicate>,
}

#[derive(Serialize, ToSchema)]
struct UnreadableFile {
    path: String,
    message: String,
}

#[derive(Serialize, ToSchema)]
struct Duplicate {
    #[serde(flatten)]
    resource: ResourceId,
    paths: Vec<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Delivery)]
struct DeliveryRecord {
    /// Such as "Kustomization flux-system/apps".
    name: String,
    origin: Origin,
    path: String,
    /// `plain`, `kustomize` or `helm`.
    renderer: &'static str,
    /// How many resources it applies.
    resources: usize,
}

#[derive(Serialize, ToSchema)]
struct Undelivered {
    path: String,
    resources: usize,
}

#[derive(Serialize, ToSchema)]
struct Unrendered {
    /// A delivery, or a file or folder and the deliveries that read it.
    subject: String,
    message: String,
}

impl From<Layout> for RepositoryRecord {
    fn from(layout: Layout) -> Self {
        let delivery = |(it, resources): (Arc<Delivery>, _)| DeliveryRecord {
            name: it.name.clone(),
            origin: it.origin,
            path: it.path.clone(),
            renderer: it.renderer.name(),
            resources,
        };
        Self {
            repository: layout.target.repository,
            branch: layout.target.branch,
            commit: layout.commit,
            stale: layout.stale,
            deliveries: layout.deliveries.into_iter().map(delivery).collect(),
            undelivered: layout
                .undelivered
                .into_iter()
                .map(|(path, resources)| Undelivered { path, resources })
                .collect(),
            unrendered: layout
                .unrendered
                .into_iter()
                .map(|(subject, message)| Unrendered { subject, message })
                .collect(),
            unnamed: layout.unnamed.into_iter().collect(),
            unreadable: layout
                .unreadable
                .into_iter()
                .map(|(path, message)| UnreadableFile { path, message })
                .collect(),
            duplicates: layout
                .duplicates
                .into_iter()
                .map(|(resource, paths)| Duplicate { resource, paths })
                .collect(),
        }
    }
}

/// List the base branches, and what is amiss in them
///
/// For the admins of a whole control plane.
#[utoipa::path(get, path = "/v1/repositories", tag = "Repositories", params(PageQuery),
    responses((status = OK, description = "The base branches", body = Page<RepositoryRecord>)))]
pub async fn list_repositories(
    State(app): State<App>,
    caller: Caller,
    Query(page): Query<PageQuery>,
) -> Result<Json<Page<RepositoryRecord>>, Problem> {
    let (layouts, paging) = (app.service.repositories.layouts(&caller)?, page.paging()?);
    let key = |it: &Layout| format!("{} {}", it.target.repository, it.target.branch);
    let (after, total) = (paging.after(|key| Some(key.to_owned()))?, layouts.len());
    let following = layouts.into_iter().filter(|it| Some(key(it)) > after);
    Ok(Json(paging.page(following, total, key).map(RepositoryRecord::from)))
}

/// Take a forge's webhook
///
/// It is signed with the repository's `webhook_secret`, and needs no bearer token.
#[utoipa::path(post, path = "/v1/webhooks/{forge}", tag = "Repositories", security(()),
    params(("forge" = String, Path, description = "`github`, `gitlab`, `gitea`, or a repository's name")),
    request_body(content = Object, description = "The forge's event"),
    responses((status = ACCEPTED, description = "What it names will be looked at")))]
pub async fn take_webhook(
    State(app): State<App>,
    Path(forge): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Result<StatusCode, Problem> {
    app.service.repositories.take_webhook(&forge, &headers, &body.bytes).await?;
    Ok(StatusCode::ACCEPTED)
}
