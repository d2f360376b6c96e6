//! The tools that plan and submit. Their arguments are a request body, as REST takes it.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::previews::MarkedPreview;
use super::requests::RequestStatus;
use super::session::Session;
use super::tool::Tool;
use super::untrusted::{MarkedApproval, MarkedCost, MarkedFault, Name, Untrusted};
use crate::manifest;
use crate::model::{Action, AuditAction, Code, Fault, Problem};
use crate::planner::{Defaults, RequestBody, Submission};
use crate::service::{LONGEST_KEY, Previews, Submitted};

/// See what a request would do, without doing it: the diff, what it creates, changes and deletes in
/// the cloud, the monthly cost and the approvals that it needs.
///
/// An invalid request gives an error that lists every field to correct. Always plan
/// before submit_request, which takes the same arguments.
///
/// To create, give product, namespace, name and spec. To update, give action "update" and in spec
/// only what changes. To delete, give action "delete" and the name once more in confirm.
#[derive(Deserialize, ToSchema)]
pub struct PlanRequest {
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
        let plan =
            service.plans.plan(caller, session.submission(&self.body)?, Previews::With).await?;
        if !plan.errors().is_empty() {
            return Err(Problem::invalid(plan.errors()));
        }
        let changes = plan.parts.iter().flat_map(|part| &part.changes).map(|it| PlannedChange {
            action: it.change.action(),
            resource: it.change.resource.to_string(),
            composition: it.composition.as_ref().map(Into::into),
            preview: it.change.preview.as_ref().map(Into::into),
            delivery: it.change.source.delivery.clone().map(Into::into),
            rendered: it.change.old.as_ref().filter(|_| !it.change.new.is_null()).map(|old| {
                let fields = manifest::object_differences(old, &it.change.new).into_iter();
                fields
                    .map(|it| format!("{}: {} → {}\n", it.field, it.old, it.new))
                    .collect::<String>()
                    .into()
            }),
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
        let (submission, key) = (session.submission(&self.body)?, self.idempotency_key);
        if !(1..=LONGEST_KEY).contains(&key.len()) || key.contains(char::is_control) {
            let message = format!("must be one line of 1 to {LONGEST_KEY} bytes");
            return Err(Problem::bad_parameter("idempotencyKey", message));
        }
        let as_argument = |fault: Fault| match fault.code {
            Code::IdempotencyKeyReused => Fault { field: "idempotencyKey".into(), ..fault },
            _ => fault,
        };
        let submitted =
            session.service.submissions.submit(&session.caller, submission, Some(key)).await;
        let Submitted { request, replayed } = submitted.map_err(|it| it.map_faults(as_argument))?;
        Ok(Receipt { status: session.once_proposed(request).await, replayed })
    }
}

impl Session {
    fn submission(&self, body: &Value) -> Result<Submission, Problem> {
        self.service.plans.admit(&self.caller)?;
        Submission::of_body(body, &Defaults::default())
    }
}
