//! `/v1/requests`

use std::time::Duration;

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{AppendHeaders, IntoResponse};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};

use super::App;
use super::body::{Beside, Body};
use super::catalog::{OnPlane, PageQuery};
use super::versions::{etag, if_match};
use crate::manifest::{self, Difference};
use crate::model::{
    Action, Approval, Caller, Change, Child, Cost, Diagnosis, Fault, FileChange, Health, Page,
    Phase, Problem, PullRequest, Request, RequestId, RequiredApproval, ResourceId, TimelineEntry,
    WaitingFor,
};
use crate::service::{Choices, LONGEST_KEY, Milestone, RequestBody, Shown, Submitted};
use crate::store::RequestFilter;

const LONGEST_WAIT: u64 = 50;

/// A request's record.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Request)]
pub struct RequestRecord {
    id: RequestId,
    title: String,
    phase: Phase,
    /// Nothing more will happen.
    done: bool,
    /// It is done, and what was asked for is so.
    succeeded: bool,
    waiting_for: Option<WaitingFor>,
    /// Covers the old and the new manifests. An approval has to quote it.
    digest: String,
    /// 1, and one more with each amendment.
    revision: i64,
    /// The person who asked.
    requester: String,
    /// The agent that asked for them.
    actor: Option<String>,
    reason: Option<String>,
    changes: Vec<ChangeRecord>,
    repository: String,
    base_branch: String,
    files: Vec<FileChange>,
    warnings: Vec<Fault>,
    /// A person has to check it, for a reason that is among the warnings.
    needs_review: bool,
    pull_request: Option<PullRequest>,
    /// As it was estimated at the submit or the last amendment.
    cost: Option<Cost>,
    /// The approvals that policies call for.
    approvals: Vec<RequiredApproval>,
    /// The policy by which it merges with no review.
    auto_merge: Option<String>,
    /// Set once nothing but the forge stands before the merge.
    approval: Option<Approval>,
    /// What the caller may do with it now.
    may: Choices,
    /// The worst health among its resources, from the merge until it is done.
    health: Option<Health>,
    diagnosis: Option<Box<Diagnosis>>,
    /// True when its control plane is the sandbox.
    simulated: bool,
    after: Vec<RequestId>,
    parent: Option<RequestId>,
    /// One for each region, when it was made with `regions`.
    children: Vec<Child>,
    /// The requests that have changed its resources since. Empty when that was done by hand.
    superseded_by: Vec<RequestId>,
    timeline: Vec<TimelineEntry>,
    #[schema(value_type = String, format = DateTime)]
    created_at: Timestamp,
    #[schema(value_type = String, format = DateTime)]
    updated_at: Timestamp,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Change)]
pub struct ChangeRecord {
    action: Action,
    #[serde(flatten)]
    resource: ResourceId,
    owner: Option<String>,
    /// The file of its manifest or template. The edit may be in another, as `files` shows.
    path: String,
    /// What applies it, such as "Kustomization flux-system/apps". Null when nothing is known to.
    delivery: Option<String>,
    /// How the rendered object differs.
    fields: Vec<FieldChange>,
    /// As it is rendered. Null for a delete.
    #[schema(value_type = Option<Object>)]
    manifest: Value,
    /// What Git rendered before. Null for a create.
    #[schema(value_type = Option<Object>)]
    previous: Option<Value>,
}

#[derive(Serialize, ToSchema)]
struct FieldChange {
    field: String,
    /// Null where that side does not have it.
    before: Value,
    after: Value,
}

impl From<&Change> for ChangeRecord {
    fn from(change: &Change) -> Self {
        let Change { resource, owner, path, new: manifest, old: previous, source, .. } =
            change.clone();
        let differences =
            manifest::object_differences(previous.as_ref().unwrap_or_default(), &manifest);
        let field = |it: Difference| FieldChange {
            field: it.field.to_string(),
            before: it.old.clone(),
            after: it.new.clone(),
        };
        let fields = differences.into_iter().map(field).collect();
        Self {
            action: change.action(),
            resource,
            owner,
            path,
            delivery: source.delivery,
            fields,
            manifest,
            previous,
        }
    }
}

impl App {
    pub fn record(&self, caller: &Caller, request: Shown<Request>) -> RequestRecord {
        let (title, health) = (request.title(), request.health());
        let simulated = self.service.inventory.simulates(&request);
        let may = self.service.choices(caller, &request);
        let request = request.into_inner();
        let Request { revision, progress, phase, .. } = request;
        RequestRecord {
            id: request.id,
            title,
            phase,
            done: phase.is_done(),
            succeeded: phase.is_success(),
            waiting_for: progress.waiting_for,
            digest: revision.digest,
            revision: revision.number,
            requester: request.requester.id,
            actor: request.actor.map(|actor| actor.id),
            reason: revision.reason,
            changes: request.changes.iter().map(ChangeRecord::from).collect(),
            repository: request.target.repository,
            base_branch: request.target.branch,
            files: progress.files,
            warnings: revision.warnings,
            needs_review: revision.needs_review,
            pull_request: progress.pull_request,
            cost: revision.cost,
            approvals: progress.ruling.demands,
            auto_merge: progress.ruling.auto_merge,
            approval: progress.approval,
            may,
            health,
            diagnosis: progress.status.and_then(|status| status.diagnosis),
            simulated,
            after: revision.after,
            parent: request.parent,
            children: progress.children,
            superseded_by: progress.superseded_by,
            timeline: progress.timeline,
            created_at: request.created_at,
            updated_at: request.updated_at,
        }
    }

    /// The record, after the wait that the caller asked for.
    pub async fn record_after(
        &self,
        caller: &Caller,
        request: Shown<Request>,
        wait: &Wait,
    ) -> RequestRecord {
        let Some(milestone) = wait.wait else { return self.record(caller, request) };
        let patience = Duration::from_secs(wait.timeout.unwrap_or(LONGEST_WAIT).min(LONGEST_WAIT));
        let waited = self.service.wait(caller, request.id, patience, |it| milestone.ends_wait(it));
        // What the call did is done, and must not look failed because the wait did.
        self.record(caller, waited.await.unwrap_or(request))
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Wait {
    /// Answer when this point is reached, the request has ended or needs a person, or time is up.
    #[param(inline)]
    wait: Option<Milestone>,
    /// Seconds to wait: 50 unless said otherwise, and 50 at most.
    timeout: Option<u64>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Filter {
    phase: Option<Phase>,
    /// A person's id.
    requester: Option<String>,
    product: Option<String>,
    /// `-` for cluster-scoped resources.
    namespace: Option<String>,
    /// `product/namespace/name`
    resource: Option<String>,
}

pub fn request_id(text: &str) -> Result<RequestId, Problem> {
    text.parse().map_err(|_| Problem::not_found("there is no request with such an id"))
}

pub fn idempotency_key(headers: &HeaderMap) -> Result<Option<String>, Problem> {
    let usable = |key: &&str| (1..=LONGEST_KEY).contains(&key.len());
    let read = |value: &header::HeaderValue| {
        value.to_str().ok().filter(usable).map(str::to_owned).ok_or_else(|| {
            Problem::bad_parameter(
                "Idempotency-Key",
                format!("must be 1 to {LONGEST_KEY} ASCII characters"),
            )
        })
    };
    headers.get("idempotency-key").map(read).transpose()
}

/// Submit a request
///
/// The body is a request, or one or more whole manifests to create.
#[utoipa::path(post, path = "/v1/requests", tag = "Requests",
    params(Wait, Beside, ("Idempotency-Key" = Option<String>, Header,
        description = "The caller's own. The same key and body give the first request again, for 30 days."),
        ("If-Match" = Option<String>, Header,
        description = "The `ETag` of each resource that is updated or deleted, as the caller read it.")),
    request_body(content((RequestBody = "application/json"), (String = "application/yaml"))),
    responses((status = ACCEPTED, description = "The request is stored", body = RequestRecord, headers(
        ("Location" = String, description = "Where to read it"),
        ("Idempotent-Replayed" = bool, description = "Present when the key had been used before")))))]
pub async fn submit_request(
    State(app): State<App>,
    caller: Caller,
    Query(wait): Query<Wait>,
    Query(beside): Query<Beside>,
    headers: HeaderMap,
    body: Body,
) -> Result<impl IntoResponse, Problem> {
    app.service.admit(&caller)?;
    let key = idempotency_key(&headers)?;
    let documents = body.documents()?;
    let submitted = async {
        app.service
            .submit(&caller, documents.submission(beside)?.provided(if_match(&headers)), key)
            .await
    };
    let Submitted { request, replayed } =
        submitted.await.map_err(|problem| problem.map_faults(|fault| documents.explain(fault)))?;
    let location = [(header::LOCATION, format!("/v1/requests/{}", request.id))];
    let replayed = AppendHeaders(replayed.then_some(("idempotent-replayed", "true")));
    Ok((
        StatusCode::ACCEPTED,
        location,
        replayed,
        Json(app.record_after(&caller, request, &wait).await),
    ))
}

/// List requests, newest first
#[utoipa::path(get, path = "/v1/requests", tag = "Requests", params(Filter, OnPlane, PageQuery),
    responses((status = OK, description = "The requests that the caller may read", body = Page<RequestRecord>)))]
pub async fn list_requests(
    State(app): State<App>,
    caller: Caller,
    Query(Filter { phase, requester, product, namespace, resource }): Query<Filter>,
    Query(OnPlane { control_plane }): Query<OnPlane>,
    Query(page): Query<PageQuery>,
) -> Result<Json<Page<RequestRecord>>, Problem> {
    let named = |text: String| app.service.resource_named(&caller, control_plane.as_deref(), &text);
    let resource = resource.map(named).transpose()?;
    let filter = RequestFilter { phase, requester, control_plane, product, namespace, resource };
    let found = app.service.requests(&caller, filter, &page.paging()?).await?;
    Ok(Json(found.map(|request| app.record(&caller, request))))
}

/// Read a request, or wait for it
#[utoipa::path(get, path = "/v1/requests/{id}", tag = "Requests", params(("id" = RequestId, Path), Wait),
    responses((status = OK, description = "The record", body = RequestRecord,
        headers(("ETag" = String, description = "Its digest, for `If-Match` on an amendment")))))]
pub async fn get_request(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<String>,
    Query(wait): Query<Wait>,
) -> Result<impl IntoResponse, Problem> {
    let request = app.service.request(&caller, request_id(&id)?).await?;
    let record = app.record_after(&caller, request, &wait).await;
    Ok((etag(Some(&record.digest)), Json(record)))
}

/// Amend a request that is not merged yet
///
/// `spec`, `labels` and `annotations` are JSON Merge Patches on what the request asks for now; a
/// whole manifest replaces it. The same pull request is updated, and an approval is void.
#[utoipa::path(patch, path = "/v1/requests/{id}", tag = "Requests",
    params(("id" = RequestId, Path), Wait, Beside, ("If-Match" = Option<String>, Header,
        description = "The request's `digest`, as the caller read it.")),
    request_body(content((RequestBody = "application/json"), (String = "application/yaml"))),
    responses((status = OK, description = "The record", body = RequestRecord)))]
pub async fn amend_request(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<String>,
    Query(wait): Query<Wait>,
    Query(beside): Query<Beside>,
    headers: HeaderMap,
    body: Body,
) -> Result<impl IntoResponse, Problem> {
    let id = app.service.amendable(&caller, request_id(&id)?).await?.id;
    let documents = body.documents()?;
    let amended = async {
        let submission = documents.submission(beside)?.provided(if_match(&headers));
        app.service.amend(&caller, id, &submission).await
    };
    let request =
        amended.await.map_err(|problem| problem.map_faults(|fault| documents.explain(fault)))?;
    let record = app.record_after(&caller, request, &wait).await;
    Ok((etag(Some(&record.digest)), Json(record)))
}
