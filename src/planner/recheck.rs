//! Judging a stored request again, before its pull request is opened, updated or merged.

use super::context::Planner;
use super::dependents::dependents;
use super::edit::{BranchEdit, Reader};
use super::guardrails::{case, denial};
use super::unique::Holders;
use super::{existing, fit, ranges, references, unknown};
use crate::git::Draft;
use crate::model::{
    Action, Change, Code, Cost, Fault, PolicyDecision, Preview, Problem, ProblemKind, Request,
    Scope,
};

impl Planner {
    /// Checks a stored request again, and proves it on the base branch as it stands. It blocks.
    pub fn redraft(&self, request: &Request) -> Result<Draft, Problem> {
        let Self { inventory, access, .. } = self;
        let (mut changes, mut holders) = (request.changes.clone(), Holders::default());
        for change in &mut changes {
            let catalog = inventory.require_loaded(&change.resource.control_plane)?;
            if change.old.is_some() {
                // The file may have been moved.
                change.path =
                    existing::only_manifest(inventory, &change.resource, |_| true, |_, _| false)?
                        .object
                        .path
                        .to_string();
            }
            let mut warnings = Vec::new();
            if let Some(misfit) =
                fit::misfits(inventory, &request.target, change, &mut warnings).into_iter().next()
            {
                return Err(misfit);
            }
            warnings.retain(|it| it.code == Code::CloudDiffers);
            require_accepted(request, warnings)?;
            // The timeline has many readers, so another team's resource goes unnamed.
            let own = change.scope();
            let readable = |scope: &Scope| access.shares_readers(&own, scope);
            let mut faults = dependents(inventory, change, &request.changes, readable);
            faults.extend(references::gone(inventory, change, readable));
            if change.action() != Action::Delete {
                let product = catalog.product_of_existing(&change.new)?;
                faults.extend(
                    unknown::check(
                        product,
                        &change.new,
                        change.old.as_ref(),
                        &change.source.unknown,
                    )
                    .errors,
                );
                faults
                    .extend(ranges::claim(inventory, product, change, &mut Vec::new(), |_| false));
                faults.extend(holders.claim(inventory, product, change, readable));
            }
            if !faults.is_empty() {
                return Err(Problem::invalid(faults));
            }
        }
        let sees =
            |scope: &Scope| changes.iter().all(|it| access.shares_readers(&it.scope(), scope));
        let reader = Reader { sees: &sees, sees_all: false };
        let mut edit = BranchEdit::new(inventory, &request.target, &reader)?;
        changes.iter().try_for_each(|it| edit.apply(it))?;
        let (draft, warnings) = edit.finish(&changes)?;
        require_accepted(request, warnings).map(|()| draft)
    }

    /// By the prices in force. None if a product is no longer in the catalog.
    pub fn cost_of(&self, changes: &[Change]) -> Option<Cost> {
        let rulebook = self.guardrails.rulebook();
        let cost = |change: &Change| {
            let catalog = self.inventory.require_loaded(&change.resource.control_plane).ok()?;
            let product = catalog.get(&change.resource.product)?;
            Some(rulebook.cost(&case(&self.inventory, product, change), change))
        };
        let costs: Vec<_> = changes.iter().map(cost).collect::<Option<_>>()?;
        Cost::sum(changes.iter().map(|it| &it.resource).zip(&costs))
    }

    /// What the policies say now of a stored request. A denial is a problem.
    pub fn decision_on(&self, request: &Request) -> Result<PolicyDecision, Problem> {
        let (rulebook, authors) = (self.guardrails.rulebook(), request.authors());
        let absent = Preview::absent("the request has none");
        let (mut decisions, mut denials) = (Vec::new(), Vec::new());
        for change in request.changes.iter().filter(|it| it.changes_something()) {
            let catalog = self.inventory.require_loaded(&change.resource.control_plane)?;
            let product = catalog.get(&change.resource.product).ok_or_else(|| {
                let message = format!("{} is no longer in the catalog", change.resource.product);
                Fault::new("product", Code::UnknownProduct, message)
            })?;
            let mut case = case(&self.inventory, product, change);
            case.preview.get_or_insert(&absent);
            let (judgement, doubts) = rulebook.policies.judge_known(
                &case,
                &change.source.unknown,
                &rulebook.prices,
                &authors,
            );
            denials.extend(judgement.new_denials(&[]));
            // A doubt that nobody has been asked to look at denies.
            denials.extend(doubts.into_iter().filter(|_| !request.revision.needs_review));
            decisions.push(judgement.decision);
        }
        denial(denials).map_or_else(|| Ok(PolicyDecision::of_all(decisions)), Err)
    }
}

/// An approval covers only the warnings that its revision had.
fn require_accepted(request: &Request, warnings: Vec<Fault>) -> Result<(), Problem> {
    let known = &request.revision.warnings;
    let is_new =
        |it: &Fault| known.iter().all(|old| (old.code, &old.message) != (it.code, &it.message));
    warnings.into_iter().find(is_new).map_or(Ok(()), |new| {
        Err(Problem::about(
            ProblemKind::Conflict,
            new.with_hint("amend the request to accept that"),
        ))
    })
}
