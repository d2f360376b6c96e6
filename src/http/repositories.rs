//! `/v1/repositories` and `/v1/webhooks`

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode};
use serde::Serialize;
use utoipa::ToSchema;

use super::App;
use super::body::Body;
use super::catalog::PageQuery;
use crate::model::{Caller, Page, Problem, ResourceId};
use crate::service::Survey;

/// A base branch, as it was last read.
#[derive(Serialize, ToSchema)]
#[schema(as = Repository)]
pub struct RepositoryRecord {
    repository: String,
    branch: String,
    commit: Option<String>,
    /// Set, to the reason, when this may be out of date.
    stale: Option<String>,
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

impl From<Survey> for RepositoryRecord {
    fn from(Survey { target, commit, stale, unreadable, duplicates }: Survey) -> Self {
        Self {
            repository: target.repository,
            branch: target.branch,
            commit,
            stale,
            unreadable: unreadable
                .into_iter()
                .map(|(path, message)| UnreadableFile { path, message })
                .collect(),
            duplicates: duplicates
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
    let (surveys, paging) = (app.service.surveys(&caller)?, page.paging()?);
    let key = |it: &Survey| format!("{} {}", it.target.repository, it.target.branch);
    let (after, total) = (paging.after(|key| Some(key.to_owned()))?, surveys.len());
    let following = surveys.into_iter().filter(|it| Some(key(it)) > after);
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
    app.service.take_webhook(&forge, &headers, &body.bytes).await?;
    Ok(StatusCode::ACCEPTED)
}
