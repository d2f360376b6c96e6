//! Adding previews to a plan: their warnings, their refusals, and what the policies make of them.

use itertools::Itertools;

use crate::model::{
    Action, Author, Caller, Change, Code, Fault, PartAction, Preview, Problem, some_of,
};
use crate::planner::context::Planner;
use crate::planner::guardrails::{case, denial};
use crate::planner::plan::{Plan, Planned};

const MOST_NAMED: usize = 20;
/// Those of the warnings that only a preview gives.
pub(super) const CODES: [Code; 4] =
    [Code::DeletesPart, Code::OrphansPart, Code::ImmutableField, Code::PreviewFailed];

impl Planner {
    /// Whether a plan cannot be judged without its previews.
    pub fn policies_read_previews(&self) -> bool {
        self.guardrails.rulebook().policies.read_previews()
    }

    /// No function is shown a change that has been refused. It blocks.
    pub fn add_previews(&self, caller: &Caller, plan: &mut Plan) -> Result<(), Problem> {
        if !plan.problems.is_empty() {
            let changes = plan.parts.iter_mut().flat_map(|part| &mut part.changes);
            changes
                .for_each(|it| it.change.preview = Some(Preview::absent("the request has errors")));
            return Ok(());
        }
        let changes = plan.parts.iter().flat_map(|part| {
            let has_others = part.is_held() || part.changes.len() > 1;
            part.changes.iter().map(move |it| (&it.change, has_others))
        });
        let mut outcomes = self.previews(&changes.collect_vec())?.into_iter();
        for part in &mut plan.parts {
            let authors = part.authors(caller);
            for (planned, outcome) in part.changes.iter_mut().zip(&mut outcomes) {
                let absent = |_| Preview::absent("a function refuses the change");
                planned.change.preview = Some(outcome.clone().unwrap_or_else(absent));
                match outcome {
                    Err(refusal) => {
                        plan.problems.push(Problem::invalid(vec![planned.point_at_input(refusal)]))
                    }
                    Ok(_) if planned.change.changes_something() => {
                        plan.problems.extend(self.guard(planned, &authors)?)
                    }
                    Ok(_) => {}
                }
            }
        }
        Ok(())
    }

    /// Gives what the policies deny.
    fn guard(&self, planned: &mut Planned, authors: &[Author]) -> Result<Option<Problem>, Problem> {
        let (change, rulebook) = (&planned.change, self.guardrails.rulebook());
        let catalog = self.inventory.require_loaded(&change.resource.control_plane)?;
        let (Some(product), Some(preview)) =
            (catalog.get(&change.resource.product), &change.preview)
        else {
            return Ok(None);
        };
        let is_loss = change.action() == Action::Update && preview.losses().next().is_some();
        planned.needs_review |= preview.failed || is_loss && product.holds_data;
        planned.warnings.extend(warnings(change));
        if !rulebook.policies.read_previews() {
            return Ok(None);
        }
        let case = case(&self.inventory, product, change);
        let (judgement, doubts) =
            rulebook.policies.judge_known(&case, &change.source.unknown, &rulebook.prices, authors);
        let denials = judgement
            .new_denials(&[])
            .into_iter()
            .map(|it| planned.point_at_input(it))
            .collect_vec();
        planned.needs_review |= !doubts.is_empty();
        let warnings = doubts
            .into_iter()
            .chain(judgement.warnings)
            .map(|it| planned.point_at_input(it))
            .collect_vec();
        planned.warnings.extend(warnings);
        planned.decision = judgement.decision;
        Ok((!denials.is_empty()).then(|| denial(denials)))
    }
}

/// A deletion has warnings of its own.
pub(super) fn warnings(change: &Change) -> Vec<Fault> {
    let (id, mut warnings) = (&change.resource, Vec::new());
    let Some(preview) = change.public_preview().filter(|_| change.action() != Action::Delete)
    else {
        return warnings;
    };
    let parts = |action| {
        some_of(
            MOST_NAMED,
            preview.parts.iter().filter(move |it| it.action == action).map(ToString::to_string),
        )
    };
    if let Some(parts) = parts(PartAction::Delete) {
        warnings.push(Fault::new(
            "",
            Code::DeletesPart,
            format!("these parts of {id} are deleted: {parts}"),
        ));
    }
    if let Some(parts) = parts(PartAction::Orphan) {
        let message = format!("{id} no longer has these parts, which stay in the cloud: {parts}");
        warnings.push(
            Fault::new("", Code::OrphansPart, message).with_hint("what stays may still be billed"),
        );
    }
    let fixed = preview.parts.iter().flat_map(|part| {
        part.fields
            .iter()
            .filter(|it| it.immutable)
            .map(move |it| format!("{} of {part}", it.field))
    });
    if let Some(fields) = some_of(MOST_NAMED, fixed) {
        let message = format!("the provider will refuse to change these in {id}: {fields}");
        let hint = "it then makes no other change to that part either; make a new resource instead";
        warnings.push(Fault::new("", Code::ImmutableField, message).with_hint(hint));
    }
    if let Some(why) = preview.why.as_ref().filter(|_| preview.failed) {
        let why = why.lines().next().unwrap_or_default();
        warnings.push(Fault::new(
            "",
            Code::PreviewFailed,
            format!("the preview of {id} has failed: {why}"),
        ));
    }
    warnings
}
