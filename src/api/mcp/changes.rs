//! The tools that plan and submit. Their arguments are a request body, as REST takes it.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::previews::MarkedPreview;
use super::requests::RequestStatus;
use super::session::Session;
use super::tool::{Tool, idempotency_key, key_as_argument};
use super::untrusted::{MarkedApproval, MarkedCost, MarkedFault, Name, Untrusted, field_lines};
use crate::model::{Action, AuditAction, HandoverStep, Problem, RequestId};
use crate::planner::{Defaults, RequestBody, Submission};
use crate::service::{Previews, Submitted};

/// See what a request would do, without doing it: the diff, what it creates, changes and deletes in
/// the cloud, the monthly cost and the approvals that it needs.
///
/// An invalid request gives an error that lists every field to correct. Always plan
/// before submit_request, which takes the same arguments.
///
/// To create, give product, namespace, name and spec. To update, give action "update" and in spec
/// only what changes. To delete, give action "delete" and the name once more in confirm. To copy or
/// promote, give action "apply" and from. To undo a merged request, give only revert.
#[derive(Deserialize, ToSchema)]
pub struct PlanRequest {
    /// The id of an open request. The other arguments are then changes to it.
    amends: Option<RequestId>,
    #[serde(flatten)]
    #[schema(value_type = RequestBody)]
    body: Value,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Outline {
    changes: Vec<PlannedChange>,
    /// Null when Git already says this.
    diff: Option<Untrusted>,
    warnings: Vec<MarkedFault>,
    cost: Option<MarkedCost>,
    /// What a person has to approve before there is a pull request.
    approvals: Vec<MarkedApproval>,
    /// The policy by which it would be merged with no review.
    auto_merge: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct PlannedChange {
    action: Action,
    /// Set for an adoption, and for a step of a takeover or a move.
    step: Option<HandoverStep>,
    resource: String,
    composition: Option<Name>,
    /// What applies it, such as a Flux Kustomization.
    delivery: Option<Untrusted>,
    /// For an update, each field of the rendered object with its old and new value.
    rendered: Option<Untrusted>,
    preview: Option<MarkedPreview>,
}

impl Tool for PlanRequest {
    const NAME: &str = "plan_request";
    const TITLE: &str = "Plan a request";
    type Output = Outline;

    async fn call(self, session: &Session) -> Result<Self::Output, Problem> {
        let Session { service, caller } = session;
        let submission = session.submission(&self.body)?;
        let plan = match self.amends {
            Some(id) => {
                let request = service.plans.amendable(caller, id).await?;
                service.plans.plan_amendment(caller, &request, &submission, Previews::With).await?
            }
            None => service.plans.plan(caller, submission, Previews::With).await?,
        };
        if !plan.errors().is_empty() {
            return Err(Problem::invalid(plan.errors()));
        }
        let changes = plan.parts.iter().flat_map(|part| &part.changes).map(|it| PlannedChange {
            action: it.change.action(),
            step: it.change.step(),
            resource: it.change.resource.to_string(),
            composition: it.composition.as_ref().map(Into::into),
            preview: it.change.preview.as_ref().map(Into::into),
            delivery: it.change.source.delivery.clone().map(Into::into),
            rendered: (it.change.old.as_ref().filter(|_| !it.change.new.is_null()))
                .map(|old| field_lines(old, &it.change.new)),
        });
        let files = plan.parts.iter().flat_map(|it| &it.files);
        let diff: String = files.map(|file| file.diff.as_str()).collect();
        let decision = plan.decision();
        Ok(Outline {
            changes: changes.collect(),
            diff: (!diff.is_empty()).then(|| diff.into()),
            warnings: plan.warnings().into_iter().map(Into::into).collect(),
            cost: plan.cost().map(Into::into),
            approvals: decision.required.into_iter().map(Into::into).collect(),
            auto_merge: decision.auto_merge,
        })
    }
}

/// Submit a request to create, update or delete a resource, with the arguments that plan_request
/// accepted and a reason for the reviewers. It becomes a pull request; once that is merged, real
/// infrastructure changes and may cost money. Follow it with wait_for_request.
#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SubmitRequest {
    /// Any text that is new for each request, such as a UUID. The same key and arguments give the
    /// first request again, so a call whose answer was lost can safely be repeated.
    idempotency_key: String,
    /// The id of an open request of your user's, to change that one in place of making another.
    amends: Option<RequestId>,
    #[serde(flatten)]
    #[schema(value_type = RequestBody)]
    body: Value,
}

#[derive(Serialize, ToSchema)]
pub struct Receipt {
    #[serde(flatten)]
    status: RequestStatus,
    /// The key had been used before, and this is the request from then.
    replayed: bool,
}

impl Tool for SubmitRequest {
    const NAME: &str = "submit_request";
    const TITLE: &str = "Submit a request";
    const ACTION: Option<AuditAction> = Some(AuditAction::Submit);
    type Output = Receipt;

    async fn call(self, session: &Session) -> Result<Self::Output, Problem> {
        let Session { service, caller } = session;
        let (submission, key) =
            (session.submission(&self.body)?, idempotency_key(self.idempotency_key)?);
        let Submitted { request, replayed } = match self.amends {
            Some(id) => Submitted {
                request: service.submissions.amend(caller, id, &submission).await?,
                replayed: false,
            },
            None => service
                .submissions
                .submit(caller, submission, Some(key))
                .await
                .map_err(key_as_argument)?,
        };
        Ok(Receipt { status: session.once_proposed(request).await, replayed })
    }
}

impl Session {
    fn submission(&self, body: &Value) -> Result<Submission, Problem> {
        self.service.plans.admit(&self.caller)?;
        Submission::of_body(body, &Defaults::default())
    }
}
