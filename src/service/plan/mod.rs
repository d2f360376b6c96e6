//! What a submission would do. A submit is a plan that is then stored, so the two cannot differ.

mod compose;
mod draft;
mod fit;
mod ranges;
mod review;

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;

pub use draft::Draft;

use super::submission::{Part, Wish};
use super::{Service, Submission};
use crate::model::{
    Caller, Change, Fault, FieldPath, FileChange, Phase, Problem, ProblemKind, Request, RequestId,
    Revision, Target,
};
use crate::policy::Right;
use crate::store::Hold;
use ranges::Claim;

#[derive(Debug, Default)]
pub struct Plan {
    pub parts: Vec<PlannedPart>,
    problems: Vec<Problem>,
    reason: Option<String>,
}

/// One pull request to be.
#[derive(Debug)]
pub struct PlannedPart {
    input: Part,
    pub changes: Vec<Planned>,
    pub files: Vec<FileChange>,
}

#[derive(Debug)]
pub struct Planned {
    pub change: Change,
    pub target: Target,
    /// The manifest with its defaults, which are shown but not committed.
    pub effective: Value,
    /// The Composition that Crossplane will use, where that can be told.
    pub composition: Option<String>,
    pub needs_review: bool,
    /// The resource exists, and is ready as it is.
    is_ready: bool,
    warnings: Vec<Fault>,
    wish: Wish,
}

impl Service {
    /// Refuses a caller who may request nothing, whatever they have sent.
    pub fn admit(&self, caller: &Caller) -> Result<(), Problem> {
        self.access.require_somewhere(caller, Right::Request)
    }

    /// Fails only where the caller may not ask or we cannot tell. Faults are part of the plan.
    pub async fn plan(
        self: &Arc<Self>,
        caller: &Caller,
        submission: Submission,
    ) -> Result<Plan, Problem> {
        self.admit(caller)?;
        self.estate.await_first_lists().await;
        // Before Git is read: a range on its way from a request into Git is then seen in one.
        let claims = self.store.range_holds().await?.into_iter().map(Claim::from).collect();

        // Checking a large spec takes long enough to hold up other calls.
        let (service, who) = (self.clone(), caller.clone());
        let checking =
            tokio::task::spawn_blocking(move || service.plan_offline(&who, submission, claims));
        let mut plan = checking.await.unwrap_or_else(|error| match error.try_into_panic() {
            Ok(panic) => std::panic::resume_unwind(panic),
            Err(_) => Err(Problem::unavailable("shutting down")),
        })?;

        let (mut problems, mut checked) = (Vec::new(), HashSet::new());
        for part in &plan.parts {
            for planned in &part.changes {
                problems.extend(self.rival_of(caller, planned).await?);
            }
            for (field, id) in part.input.after.iter().filter(|(_, id)| checked.insert(*id)) {
                problems
                    .extend(self.check_dependency(caller, field, *id).await?.map(Problem::from));
            }
        }
        plan.problems.extend(problems);
        Ok(plan)
    }

    fn plan_offline(
        &self,
        caller: &Caller,
        submission: Submission,
        mut claims: Vec<Claim>,
    ) -> Result<Plan, Problem> {
        let mut plan = Plan { reason: submission.reason, ..Plan::default() };
        for input in submission.parts {
            let mut changes: Vec<Planned> = Vec::new();
            for wish in &input.wishes {
                let (planned, problems) = self.plan_change(caller, wish, &mut claims)?;
                plan.problems.extend(problems);
                let Some(planned) = planned else { continue };
                let earlier = plan.parts.iter().flat_map(|part| &part.changes).chain(&changes);
                match clash(&planned, earlier) {
                    Some(fault) => plan.problems.push(wish.point_at_input(fault, None).into()),
                    None => changes.push(planned),
                }
            }
            let files = self.files_of(&changes).unwrap_or_else(|problem| {
                plan.problems.push(problem);
                Vec::new()
            });
            plan.parts.push(PlannedPart { input, changes, files });
        }
        Ok(plan)
    }

    fn files_of(&self, planned: &[Planned]) -> Result<Vec<FileChange>, Problem> {
        let Some(first) = planned.first() else { return Ok(Vec::new()) };
        if let Some(other) = planned.iter().find(|it| it.target != first.target) {
            let message = "belongs in another repository or branch than the first change";
            let fault = Fault::new("", "several_repositories", message)
                .with_hint("make it a request of its own");
            return Err(other.wish.point_at_input(fault, None).into());
        }
        // A name that is taken has been refused already, in better words than its file would be.
        let is_taken =
            |it: &&Change| it.old.is_none() && !self.estate.manifests(&it.resource).is_empty();
        let changes: Vec<_> =
            planned.iter().map(|it| &it.change).filter(|it| !is_taken(it)).cloned().collect();
        Ok(Draft::new(&self.estate.branch(&first.target)?.index(), &changes)?.files)
    }

    /// The open request that holds the name or the path.
    async fn rival_of(
        &self,
        caller: &Caller,
        planned: &Planned,
    ) -> Result<Option<Problem>, Problem> {
        let Planned { change, target, wish, .. } = planned;
        let (holder, code, held) = match self.store.hold_on(target, change).await? {
            None => return Ok(None),
            Some(Hold::Path(holder)) => (holder, "path_taken", format!("the file {}", change.path)),
            Some(Hold::Name(holder)) if change.old.is_none() => {
                (holder, "name_taken", change.resource.to_string())
            }
            Some(Hold::Name(holder)) => (holder, "change_pending", change.resource.to_string()),
        };
        let by = match self.request(caller, holder).await {
            Ok(request) if request.phase.is_open() => format!("the open request {holder}"),
            Ok(_) => format!("request {holder}, which has been merged"),
            Err(_) => "an open request".to_owned(),
        };
        let fault = Fault::new("metadata.name", code, format!("{held} is held by {by}"));
        Ok(Some(Problem::about(ProblemKind::Conflict, wish.point_at_input(fault, None))))
    }

    async fn check_dependency(
        &self,
        caller: &Caller,
        field: &FieldPath,
        id: RequestId,
    ) -> Result<Option<Fault>, Problem> {
        let fault = |code, message| Some(Fault::new(field.clone(), code, message));
        match self.request(caller, id).await {
            Ok(request) if request.phase.is_abandoned() => Ok(fault(
                "dependency_ended",
                format!("request {id} is {}, and will not be ready", request.phase),
            )),
            Ok(_) => Ok(None),
            Err(problem) if problem.kind == ProblemKind::NotFound => {
                Ok(fault("unknown_request", problem.detail))
            }
            Err(problem) => Err(problem),
        }
    }
}

fn clash<'a>(planned: &Planned, mut earlier: impl Iterator<Item = &'a Planned>) -> Option<Fault> {
    let own = &planned.change;
    earlier.find_map(|other| {
        let same_new_file =
            own.old.is_none() && own.path == other.change.path && planned.target == other.target;
        let twice = match own.resource == other.change.resource {
            true => own.resource.to_string(),
            false => same_new_file.then(|| format!("the file {}", own.path))?,
        };
        Some(Fault::new("metadata.name", "duplicate", format!("{twice} is in this request twice")))
    })
}

impl Plan {
    /// A plan for a body that could not even be understood.
    pub fn refused(problem: Problem) -> Self {
        Self { problems: vec![problem], ..Self::default() }
    }

    pub fn errors(&self) -> Vec<Fault> {
        distinct(self.problems.iter().flat_map(|problem| &problem.errors))
    }

    pub fn warnings(&self) -> Vec<Fault> {
        distinct(self.parts.iter().flat_map(|part| &part.changes).flat_map(|it| &it.warnings))
    }

    /// The branches on which the plan found nothing to change.
    pub(super) fn idle_targets(&self) -> Vec<Target> {
        let idle =
            self.parts.iter().filter(|part| self.problems.is_empty() && part.files.is_empty());
        idle.filter_map(|part| Some(part.changes.first()?.target.clone())).collect()
    }

    /// The request to store, followed by its children if it has regions.
    pub(super) fn into_requests(self, caller: &Caller) -> Result<Vec<Request>, Problem> {
        let invalid = self.problems.iter().find(|it| it.kind == ProblemKind::Invalid);
        if let Some(foremost) = invalid.or(self.problems.first()) {
            return Err(Problem::of(foremost.kind, &foremost.code, self.errors()));
        }
        let revision =
            |warnings| Revision { reason: self.reason.clone(), warnings, ..Revision::default() };
        let mut requests: Vec<Request> = Vec::new();
        for PlannedPart { input, changes, files } in &self.parts {
            let Some(first) = changes.first() else { continue };
            let siblings =
                input.after_parts.iter().filter_map(|&part| Some(requests.get(part)?.id));
            let revision = Revision {
                after: input.after.iter().map(|(_, id)| *id).chain(siblings).collect(),
                needs_review: changes.iter().any(|it| it.needs_review),
                ..revision(distinct(changes.iter().flat_map(|it| &it.warnings)))
            };
            let changes = changes.iter().map(|it| it.change.clone()).collect();
            let mut request = Request::new(caller, first.target.clone(), changes, revision);
            request.progress.files.clone_from(files);
            let said = "Git already says this";
            if files.is_empty() && input.region.is_some() && !first.is_ready {
                // Its parent must not be ready before this region is.
                request.track(vec![first.change.new.clone()], said);
            } else if files.is_empty() {
                request.enter(Phase::Unchanged, said, None);
            }
            requests.push(request);
        }
        let regions: Vec<_> =
            self.parts.iter().filter_map(|part| part.input.region.clone()).collect();
        let parent = match regions.is_empty() {
            true => None,
            false => Request::adopt(caller, revision(self.warnings()), regions, &mut requests),
        };
        Ok(parent.into_iter().chain(requests).collect())
    }
}

/// A fault in what regions share is found once for each of them.
fn distinct<'a>(faults: impl Iterator<Item = &'a Fault>) -> Vec<Fault> {
    let mut seen = HashSet::new();
    faults
        .filter(|it| seen.insert((&it.field, &it.code, &it.message)))
        .take(Problem::MOST_FAULTS)
        .cloned()
        .collect()
}
