//! The order in which a change is worked out and judged.

use super::draft::{Asking, ChangeDraft};
use crate::model::{Action, Code, Fault, Problem, ProblemKind};
use crate::planner::context::Planner;
use crate::planner::plan::Planned;
use crate::planner::ranges::Claim;
use crate::planner::submission::ChangeInput;
use crate::planner::{existing, fit};

impl Planner {
    /// The change, as far as it can be worked out, and what speaks against it.
    pub(in crate::planner) fn plan_change(
        &self,
        asking: &Asking,
        input: &ChangeInput,
        claims: &mut Vec<Claim>,
    ) -> Result<(Option<Planned>, Vec<Problem>), Problem> {
        let mut problems = Vec::new();
        let mut region_field = None;
        let drafted = self.product_for(asking.caller, input).and_then(|(plane, product)| {
            region_field.clone_from(&product.region_field);
            let mut draft = ChangeDraft {
                planner: self,
                caller: asking.caller,
                budget: asking.budget,
                input,
                plane,
                product: &product,
                faults: Vec::new(),
                warnings: Vec::new(),
            };
            let mut planned = draft.run(claims, &mut problems);
            asking.budget.require_caller()?;
            if let Ok(Some(planned)) = &mut planned {
                problems.extend(draft.judge(asking, planned));
            }
            if !draft.faults.is_empty() {
                problems.insert(0, Problem::invalid(draft.faults));
            }
            planned
        });
        let mut planned = match drafted {
            Ok(planned) => planned,
            Err(problem) if problem.errors.is_empty() => return Err(problem),
            Err(problem) => {
                problems.push(problem);
                None
            }
        };
        let point = |fault| input.point_at_input(fault, region_field.as_ref());
        if let Some(planned) = &mut planned {
            let warnings = planned.warnings.drain(..).take(Problem::MOST_FAULTS);
            planned.warnings = warnings.map(point).collect();
        }
        Ok((planned, problems.into_iter().map(|problem| problem.map_faults(point)).collect()))
    }
}

impl ChangeDraft<'_> {
    fn run(
        &mut self,
        claims: &mut Vec<Claim>,
        conflicts: &mut Vec<Problem>,
    ) -> Result<Option<Planned>, Problem> {
        let id = self.identify()?;
        let is_named = self.faults.is_empty();
        let action = self.input.body.action.unwrap_or_default();
        if action != Action::Delete && self.input.body.confirm.is_some() {
            let fault = Fault::new("confirm", Code::UnknownField, "is only for a delete");
            self.faults.push(fault.with_hint("set \"action\" to \"delete\""));
        }
        let mut planned = match action {
            Action::Create => self.write(id, None, claims, is_named)?,
            _ if !is_named => None,
            Action::Update => self.write(id.clone(), Some(self.existing(&id)?), claims, true)?,
            Action::Delete => {
                Some(self.delete(id)?).inspect(|it| self.budget.spend_on(&it.change.old))
            }
        };
        if let Some(Planned { target, change, warnings, .. }) = &mut planned {
            warnings.splice(..0, self.warnings.drain(..));
            if change.old.is_none() {
                let id = &change.resource;
                let may_name = |target: &_, path: &_| {
                    self.planner.viewer(self.caller).may_know_of(target, path, id)
                };
                warnings.extend(existing::unreadable_holder(&self.planner.inventory, id, may_name));
            }
            for problem in fit::misfits(&self.planner.inventory, target, change, warnings) {
                match problem.kind {
                    ProblemKind::Unavailable => return Err(problem),
                    _ => conflicts.push(problem),
                }
            }
        }
        Ok(planned)
    }
}
