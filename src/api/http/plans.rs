//! `/v1/plans`

use axum::Json;
use axum::extract::{Query, State};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};

use super::app::App;
use super::body::{Beside, Body};
use super::records::{ChangeRecord, Demand, FileChange};
use super::requests::request_id;
use crate::model::{Caller, Cost, Fault, PolicyDecision, Problem};
use crate::planner::{Planned, RequestBody};
use crate::service::{PlanView, Previews};

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Plan)]
pub struct PlanRecord {
    /// Whether a submit of the same body would be accepted now.
    valid: bool,
    errors: Vec<Fault>,
    warnings: Vec<Fault>,
    /// A person has to check it, for a reason that is among the warnings.
    needs_review: bool,
    /// Null when no change could be worked out.
    cost: Option<Cost>,
    /// The approvals that it would wait for, before any pull request is opened.
    approvals: Vec<Demand>,
    /// The policy by which it would merge with no review.
    auto_merge: Option<String>,
    changes: Vec<PlannedChange>,
    /// Exactly what a submit commits. With `regions`, the files of all their pull requests.
    files: Vec<FileChange>,
}

#[derive(Serialize, ToSchema)]
struct PlannedChange {
    #[serde(flatten)]
    change: ChangeRecord,
    repository: String,
    /// The manifest with its defaults, which are not committed.
    #[schema(value_type = Option<Object>)]
    effective: Value,
    /// The Composition that Crossplane will use, where that can be told.
    composition: Option<String>,
    cost: Cost,
}

impl From<&Planned> for PlannedChange {
    fn from(planned: &Planned) -> Self {
        Self {
            change: (&planned.change).into(),
            repository: planned.target.repository.clone(),
            effective: planned.effective.clone(),
            composition: planned.composition.clone(),
            cost: planned.cost.clone(),
        }
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PlanQuery {
    /// An open request's id. The body is then read as an amendment of it.
    amends: Option<String>,
    /// Also work out what each change does in the cloud, as a submit does.
    #[serde(default)]
    preview: bool,
}

/// See what a request would do
///
/// Takes the same body as a submit, and writes nothing.
#[utoipa::path(post, path = "/v1/plans", tag = "Requests", params(PlanQuery, Beside),
    request_body(content((RequestBody = "application/json"), (String = "application/yaml"))),
    responses((status = OK, description = "The plan, also of an invalid request", body = PlanRecord)))]
pub async fn create_plan(
    State(app): State<App>,
    caller: Caller,
    Query(PlanQuery { amends, preview }): Query<PlanQuery>,
    Query(beside): Query<Beside>,
    body: Body,
) -> Result<Json<PlanRecord>, Problem> {
    app.service.plans.admit(&caller)?;
    let amended = match amends {
        Some(id) => Some(app.service.plans.amendable(&caller, request_id(&id)?).await?),
        None => None,
    };
    let previews = if preview { Previews::With } else { Previews::Without };
    let documents = body.documents()?;
    let plan = match (documents.submission(beside), amended) {
        (Ok(submission), None) => app.service.plans.plan(&caller, submission, previews).await?,
        (Ok(submission), Some(request)) => {
            app.service.plans.plan_amendment(&caller, &request, &submission, previews).await?
        }
        (Err(problem), _) => problem.into(),
    };
    let errors: Vec<_> = plan.errors().into_iter().map(|fault| documents.explain(fault)).collect();
    Ok(Json(PlanRecord::of(&plan, errors)))
}

impl PlanRecord {
    pub fn of(plan: &PlanView, errors: Vec<Fault>) -> Self {
        let PolicyDecision { required, auto_merge } = plan.decision();
        let changes = || plan.parts.iter().flat_map(|part| &part.changes);
        Self {
            valid: errors.is_empty(),
            errors,
            warnings: plan.warnings(),
            needs_review: plan.needs_review(),
            cost: plan.cost(),
            approvals: required.into_iter().map(Into::into).collect(),
            auto_merge,
            changes: changes().map(PlannedChange::from).collect(),
            files: plan.parts.iter().flat_map(|part| part.files.clone()).map(Into::into).collect(),
        }
    }
}
