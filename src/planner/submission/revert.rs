//! A submission that undoes a request.

use super::body::RequestBody;
use super::input::{ChangeInput, PartInput, Revert, Submission};
use super::verb::Verb;
use crate::manifest::Size;
use crate::model::{Action, Change, Code, Fault, FieldPath, HandoverStep, Problem, ProblemKind};

impl Submission {
    /// `merged` are the changes of the request that have reached Git.
    pub fn undoing(self, revert: &Revert, merged: &[Change]) -> Result<Self, Problem> {
        let refusal = |code, message: String| {
            Problem::about(ProblemKind::Conflict, Fault::new("revert", code, message))
        };
        let changes = Vec::from_iter(merged.iter().filter(|it| it.changes_something()));
        if changes.is_empty() {
            let message = "nothing of that request has been merged, so there is nothing to undo";
            return Err(refusal(Code::NotMerged, message.to_owned()));
        }
        if let Some(why) = changes.iter().find_map(|it| obstacle(it)) {
            return Err(refusal(Code::CannotUndo, why));
        }
        let input = |(index, change): (usize, &&Change)| {
            let at = match changes.len() {
                1 => FieldPath::root(),
                _ => FieldPath::from("changes").index(index),
            };
            let body = revert.body_for(change);
            ChangeInput { body, at, undoes: Some(Change::clone(change)), ..ChangeInput::default() }
        };
        let inputs = changes.iter().enumerate().map(input).collect();
        let undoing = Self {
            parts: vec![PartInput { inputs, ..PartInput::default() }],
            size: changes.iter().flat_map(|it| it.old.iter().chain([&it.new])).map(Size::of).sum(),
            revert: None,
            ..self
        };
        Ok(undoing.remarking(format!("This reverts request {}.", revert.request)))
    }
}

impl Revert {
    fn body_for(&self, change: &Change) -> RequestBody {
        let name = &change.resource.name;
        let (verb, confirm) = match change.action() {
            Action::Create => {
                let own = |all: &str| all.split(',').any(|it| it.trim() == name);
                let confirm = self.confirm.as_ref().map(|it| if own(it) { name } else { it });
                (Verb::Delete, confirm.cloned())
            }
            Action::Update => (Verb::Update, None),
            Action::Delete => (Verb::Create, None),
        };
        RequestBody { confirm, ..RequestBody::about(&change.resource, verb) }
    }
}

fn obstacle(change: &Change) -> Option<String> {
    let id = &change.resource;
    match change.step() {
        Some(HandoverStep::Adopt) => {
            Some(format!("{id} was there before it was adopted, and leaving Git would delete it"))
        }
        Some(step @ (HandoverStep::Retire | HandoverStep::Manage)) => {
            Some(format!("the step {step} of {id} has handed a cloud resource over for good"))
        }
        _ if change.action() == Action::Delete && !change.source.unknown.is_empty() => {
            Some(format!("some values of {id} were unknown, so bring it back in Git itself"))
        }
        _ => None,
    }
}
