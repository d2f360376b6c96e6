//! Adding previews to a plan: their warnings, their refusals, and what the policies make of them.

use itertools::Itertools;
use serde_json::json;

use crate::model::{
    Action, Author, Caller, Change, Code, Fault, FieldPath, HandoverStep, PartAction, PartChange,
    Preview, PreviewSource, Problem, some_of,
};
use crate::planner::context::Planner;
use crate::planner::guardrails::denial;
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
        if change.step() == Some(HandoverStep::Observe)
            && let Some(fault) = more_than_observed(change)
        {
            return Ok(Some(planned.point_at_input(fault).into()));
        }
        let is_loss = change.action() == Action::Update && preview.losses().next().is_some();
        planned.needs_review |= preview.failed || is_loss && product.holds_data;
        planned.warnings.extend(warnings(change));
        if !rulebook.policies.read_previews() {
            return Ok(None);
        }
        let (warnings, denials) =
            planned.judge((&self.inventory, product), &rulebook, authors, &[]);
        let [warnings, denials] = [warnings, denials]
            .map(|faults| faults.into_iter().map(|it| planned.point_at_input(it)).collect_vec());
        planned.warnings.extend(warnings);
        Ok(denial(denials))
    }
}

/// A Composition that does not pass the policies on would change the cloud resource at once.
fn more_than_observed(change: &Change) -> Option<Fault> {
    let is_real = |it: &Preview| it.source == Some(PreviewSource::Functions);
    let preview = change.public_preview().filter(is_real)?;
    let is_managed = |part: &&PartChange| {
        let settings = FieldPath::from("spec.forProvider");
        part.external_name.is_some() || part.fields.iter().any(|it| it.field.is_within(&settings))
    };
    let observes = |part: &PartChange| {
        let policies = FieldPath::from("spec.managementPolicies");
        part.fields.iter().any(|it| it.field == policies && it.after == json!(["Observe"]))
    };
    let active = preview.parts.iter().filter(is_managed).filter(|it| !observes(it));
    let parts = some_of(MOST_NAMED, active.map(ToString::to_string))?;
    let message = format!("its Composition would do more than observe with these: {parts}");
    Some(Fault::new("product", Code::CannotTakeOver, message))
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
