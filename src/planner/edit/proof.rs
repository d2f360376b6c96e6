//! Rendering an edit, and holding what it does against what it should.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;
use serde_json::Value;

use super::branch::BranchEdit;
use super::conflict::conflict;
use super::editor::{Files, changes};
use super::template::refuse_actions;
use crate::inventory::{Difference, Object, RenderFailure, Snapshot, Update};
use crate::manifest::{is_same_object, object_differences};
use crate::model::{Code, Fault, Problem, ProblemKind, ResourceId, text};
use crate::render;

const MOST_NAMED: usize = 10;

pub enum Goal<'a> {
    /// It comes to be, as whatever its environment makes of it.
    Exists,
    Becomes(&'a Arc<Object>, &'a Value),
    Goes(&'a Arc<Object>),
}

impl BranchEdit<'_> {
    /// Takes the first of the edits that can be proved. Otherwise tells why the likeliest could not.
    pub(super) fn first_proved(
        &self,
        id: &ResourceId,
        goal: &Goal,
        edits: impl Iterator<Item = Result<Files, Problem>>,
    ) -> Result<Self, Problem> {
        let (mut refusals, mut tried) = (Vec::new(), Vec::new());
        for files in edits {
            if files.as_ref().is_ok_and(|it| tried.contains(it)) {
                continue;
            }
            tried.extend(files.clone());
            match files.and_then(|it| self.proved(id, goal, it)) {
                Ok(next) => return Ok(next),
                Err(refusal) => refusals.push(refusal),
            }
        }
        let telling =
            refusals.iter().position(|it| it.code == Code::AffectsOthers).unwrap_or_default();
        Err(refusals.into_iter().nth(telling).unwrap_or_else(|| {
            conflict(Code::OverlayConflict, format!("{id} has to be edited by hand: no file or value was found that decides this for it"))
        }))
    }

    pub(super) fn proved(
        &self,
        id: &ResourceId,
        goal: &Goal,
        files: Files,
    ) -> Result<Self, Problem> {
        refuse_actions(&self.snapshot, &files)?;
        let Update { snapshot, units, mut differences } =
            self.snapshot.update(changes(&files), None);
        if let Some((.., failure)) = snapshot.failures().find(|(unit, ..)| units.contains(unit)) {
            let obstacle =
                RenderFailure { subject: failure.subject(), error: failure.error.clone() };
            return Err(self.cannot_render(&obstacle, "with this edit, ", "what reads its files"));
        }

        let now =
            self.inventory.manifests_in(self.target, &snapshot, id).into_iter().map(|it| it.object);
        let (subject, result) = match goal {
            Goal::Exists => {
                let made = now.into_iter().find(|it| {
                    differences
                        .iter()
                        .any(|d| d.new.as_ref().is_some_and(|new| Arc::ptr_eq(new, it)))
                });
                (made.clone(), made)
            }
            Goal::Becomes(old, _) | Goal::Goes(old) => {
                (Some(Arc::clone(old)), now.into_iter().find(|it| it.root() == old.root()))
            }
        };
        let Some(subject) = subject else { return Err(misplaced(id, &differences)) };
        match (goal, &result) {
            (Goal::Goes(_), Some(left)) => {
                return Err(self.needs_manual_edit(
                    id,
                    &snapshot,
                    left,
                    "it would still be rendered".to_owned(),
                ));
            }
            (Goal::Becomes(old, _), None) => {
                return Err(self.needs_manual_edit(
                    id,
                    &snapshot,
                    old,
                    "it would get another name, or none".to_owned(),
                ));
            }
            (Goal::Becomes(_, wanted), Some(got)) => {
                if let Some(it) = object_differences(wanted, &got.value).first() {
                    return Err(self.needs_manual_edit(
                        id,
                        &snapshot,
                        got,
                        format!("{} would be rendered as {}", it.field, it.new),
                    ));
                }
            }
            (Goal::Exists, Some(made)) => snapshot
                .obstacle_to(made)
                .map_or(Ok(()), |it| Err(self.cannot_render(&it, "", made.environment())))?,
            _ => {}
        }
        // This comes last, since what else a wrong guess changes is of no interest.
        let reference = [Some(&subject), result.as_ref()];
        differences.retain(|it| !is_own(it, reference) && !defines(it, &subject, &self.snapshot));
        let others = without_artefacts(&differences);
        if !others.is_empty() {
            return Err(self.affects_others(id, &others));
        }
        let mut next = Self { snapshot, ..self.clone() };
        next.written.extend(files);
        Ok(next)
    }

    pub fn require_rendered(&self, object: &Object) -> Result<(), Problem> {
        self.snapshot
            .obstacle_to(object)
            .map_or(Ok(()), |it| Err(self.cannot_render(&it, "", object.environment())))
    }

    /// A program may quote any file that it reads, and what fails may be another team's folder.
    /// Only those who see all are told of either; the others get `vague` for the subject.
    fn cannot_render(&self, obstacle: &RenderFailure, when: &str, vague: &str) -> Problem {
        let may_quote = self.reader.sees_all;
        let subject = if may_quote { &obstacle.subject } else { vague };
        let summary = format!("{when}{}", obstacle.summary(subject));
        let fault = match &obstacle.error {
            render::Error::Refused(words) if may_quote => {
                Fault::new("", Code::CannotRender, format!("{summary}: {words}"))
            }
            render::Error::Refused(_) => Fault::new("", Code::CannotRender, summary).with_hint(
                "the same plan gives the reason to somebody who may read every namespace",
            ),
            _ => Fault::new("", Code::CannotRender, summary),
        };
        Problem::about(ProblemKind::Conflict, fault)
    }

    /// None for what is no resource. Otherwise its name, if the reader may see it.
    fn seen(&self, object: &Object) -> Option<Option<ResourceId>> {
        let id = self.inventory.locate(self.target, object)?;
        let scope = id.scope(self.inventory.owner(&id, &object.value).as_deref());
        Some((self.reader.sees)(&scope).then_some(id))
    }

    fn needs_manual_edit(
        &self,
        id: &ResourceId,
        snapshot: &Snapshot,
        object: &Object,
        outcome: String,
    ) -> Problem {
        let (files, or_more) = match self.reader.sees_all {
            true => (snapshot.files_of(object), ""),
            false => (snapshot.files_on_route_of(object), ", or in a file that they name"),
        };
        let files = files.into_iter().take(MOST_NAMED).join(", ");
        conflict(
            Code::OverlayConflict,
            format!(
                "{id} has to be edited by hand, in one of {files}{or_more}: with our edit, {outcome}"
            ),
        )
    }

    fn affects_others(&self, id: &ResourceId, others: &[&Difference]) -> Problem {
        let name = |object: &Arc<Object>| {
            let name = match self.seen(object) {
                Some(id) => id?.to_string(),
                None if self.reader.sees_all => {
                    format!("{} {}", text(&object.value["kind"]), object.name)
                }
                None => return None,
            };
            Some(format!("{name} in {}", object.environment()))
        };
        let named =
            others.iter().filter_map(|it| it.sides().map(name).collect::<Option<Vec<_>>>()?.pop());
        let mut told: Vec<_> = named.take(MOST_NAMED).collect();
        match others.len() - told.len() {
            0 => {}
            1 => told.push("one other object".to_owned()),
            more => told.push(format!("{more} other objects")),
        }
        let message =
            format!("the edit of {id} would also change {}", told.iter().unique().join(", "));
        let hint = "they share a file; the platform team can give this environment an overlay or values of its own";
        Problem::about(
            ProblemKind::Conflict,
            Fault::new("", Code::AffectsOthers, message).with_hint(hint),
        )
    }
}

/// `reference` is the resource before and after.
fn is_own(difference: &Difference, reference: [Option<&Arc<Object>>; 2]) -> bool {
    let is_it = |object: &Arc<Object>| {
        reference.iter().flatten().any(|it| Arc::ptr_eq(it, object) || it.is_twin_of(object))
    };
    difference.sides().all(is_it)
}

/// Whether it is the edit of the patches or values in the definition of the subject's delivery.
fn defines(difference: &Difference, subject: &Object, before: &Snapshot) -> bool {
    let (Some(old), Some(_), Some(delivery)) =
        (&difference.old, &difference.new, subject.delivery())
    else {
        return false;
    };
    before.definition_of(delivery).is_some_and(|it| Arc::ptr_eq(it, old) || it.is_twin_of(old))
}

/// Leaves out what differs only in how we came to it.
fn without_artefacts(differences: &[Difference]) -> Vec<&Difference> {
    fn by_file<'a>(
        objects: impl Iterator<Item = &'a Arc<Object>>,
    ) -> HashMap<(&'a str, &'a str), Vec<&'a Arc<Object>>> {
        objects.into_group_map_by(|it| (&*it.path, &*it.kind))
    }
    let old = by_file(differences.iter().filter_map(|it| it.old.as_ref()));
    let new = by_file(differences.iter().filter_map(|it| it.new.as_ref()));
    let is_counterpart = |one: &Object, other: &Object| match one.root() == other.root() {
        // Kustomize knows Kubernetes' own kinds better than we do, once a first patch brings it in.
        true => one.is_built_in() && one.is_built != other.is_built,
        // A folder that is listed for the first time has another root, and its own warning.
        false => {
            let is_same =
                one.namespace() == other.namespace() && is_same_object(&one.value, &other.value);
            is_same && one.delivery().is_none() && other.delivery().is_none()
        }
    };
    let is_artefact = |difference: &&Difference| {
        [(&difference.old, &new), (&difference.new, &old)].into_iter().all(|(own, others)| {
            own.as_ref().is_none_or(|own| {
                others
                    .get(&(&*own.path, &*own.kind))
                    .into_iter()
                    .flatten()
                    .any(|it| is_counterpart(own, it))
            })
        })
    };
    differences.iter().filter(|it| !is_artefact(it)).collect()
}

fn misplaced(id: &ResourceId, differences: &[Difference]) -> Problem {
    let mut made =
        differences.iter().filter(|it| it.old.is_none()).filter_map(|it| it.new.as_ref());
    let message = match made.find(|it| *it.kind == *id.product && it.name.contains(&id.name)) {
        Some(it) => format!("{} would give {id} another name or namespace", it.environment()),
        None => format!("nothing would render {id} from where it is placed"),
    };
    conflict(Code::OverlayConflict, message)
}
