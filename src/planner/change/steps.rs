//! The order in which a change is worked out and judged.

use super::draft::{Asking, ChangeDraft};
use crate::model::{Code, Fault, HandoverStep, Problem, ProblemKind, ResourceId};
use crate::planner::context::Planner;
use crate::planner::guardrails::denial;
use crate::planner::plan::Planned;
use crate::planner::ranges::Claim;
use crate::planner::submission::{ChangeInput, Verb};
use crate::planner::{existing, fit};

impl Planner {
    /// The change, as far as it can be worked out, and what speaks against it.
    pub(in crate::planner) fn plan_change(
        &self,
        asking: &Asking,
        input: &ChangeInput,
        claims: &mut Vec<Claim>,
    ) -> Result<(Option<Planned>, Vec<Problem>), Problem> {
        let step = match input.body.verb() {
            Verb::Move => match self.next_step(asking.caller, input) {
                Ok(step) => Some(step),
                Err(problem) if problem.errors.is_empty() => return Err(problem),
                Err(problem) => {
                    return Ok((
                        None,
                        vec![problem.map_faults(|it| input.point_at_input(it, None))],
                    ));
                }
            },
            _ => None,
        };
        let input = step.as_ref().unwrap_or(input);
        let mut problems = Vec::new();
        let mut region_field = None;
        let drafted = self.product_for(asking.caller, input).and_then(|(plane, product)| {
            region_field.clone_from(&product.region_field);
            let mut draft = ChangeDraft {
                planner: self,
                caller: asking.caller,
                budget: asking.budget,
                copies: asking.copies,
                input,
                plane,
                product: &product,
                faults: Vec::new(),
                warnings: Vec::new(),
            };
            let mut planned = draft.run(claims, &mut problems);
            asking.budget.require_caller()?;
            if let Ok(Some(planned)) = &mut planned {
                let Asking { rulebook, authors, .. } = asking;
                let (warnings, denials) =
                    planned.judge((&self.inventory, &product), rulebook, authors, &draft.faults);
                planned.warnings.extend(warnings);
                problems.extend(denial(denials));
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
        let mut planned = self.by_verb(id, claims)?;
        if let Some(Planned { target, change, warnings, needs_review, .. }) = &mut planned {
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
            *needs_review |=
                warnings.iter().any(|it| matches!(it.code, Code::Handover | Code::NotUndone));
        }
        Ok(planned)
    }

    fn by_verb(
        &mut self,
        id: ResourceId,
        claims: &mut Vec<Claim>,
    ) -> Result<Option<Planned>, Problem> {
        let (input, is_named) = (self.input, self.faults.is_empty());
        let (verb, step) = (input.body.verb(), input.handover.as_ref().map(|it| it.step));
        for (field, is_given, own, word) in [
            ("confirm", input.body.confirm.is_some(), Verb::Delete, "delete"),
            ("externalName", input.body.external_name.is_some(), Verb::TakeOver, "take_over"),
        ] {
            if is_given && verb != own {
                let fault = Fault::new(field, Code::UnknownField, format!("is only for a {word}"));
                self.faults.push(fault.with_hint(format!("set \"action\" to \"{word}\"")));
            }
        }
        let existing = match verb {
            Verb::Create | Verb::TakeOver => None,
            Verb::Apply if self.planner.inventory.manifests(&id).is_empty() => None,
            _ if !is_named => return Ok(None),
            Verb::Adopt => None,
            Verb::Delete => {
                input.undoes.iter().try_for_each(|it| self.require_as_created(it))?;
                return Ok(
                    Some(self.delete(id)?).inspect(|it| self.budget.spend_on(&it.change.old))
                );
            }
            Verb::Update | Verb::Apply | Verb::Manage | Verb::Move => Some(self.existing(&id)?),
        };
        let wanted = match (verb, step, &existing, &input.undoes) {
            (.., Some(change)) => self.undone(change, existing.as_ref())?,
            (Verb::Adopt, ..) => self.adopted(&id)?,
            (Verb::TakeOver, ..) => self.observing(&id)?,
            (Verb::Manage, _, Some(it), _) | (_, Some(HandoverStep::Manage), Some(it), _) => {
                self.managing(it)?
            }
            (_, Some(HandoverStep::Orphan), Some(it), _) => self.orphaning(it)?,
            _ => self.wanted(&id, existing.as_ref())?,
        };
        self.write(id, existing.as_ref(), wanted, claims, is_named)
    }
}
