//! Making a stored request's previews again, before it is merged.

use itertools::Itertools;

use super::guard::{CODES, warnings};
use crate::model::{
    Action, Change, Code, Fault, PartAction, PartChange, Preview, Problem, Repreview, Request,
};
use crate::planner::context::Planner;

impl Planner {
    /// None unless they now show something that no approver has seen. A function's refusal is a
    /// problem. It blocks.
    pub fn repreview(&self, request: &Request) -> Result<Option<Repreview>, Problem> {
        let has_others = request.changes.len() > 1;
        let outcomes =
            self.previews(&request.changes.iter().map(|it| (it, has_others)).collect_vec())?;
        let (mut changes, mut news) = (Vec::new(), Vec::new());
        for (known, outcome) in request.changes.iter().zip(outcomes) {
            if !known.changes_something() {
                changes.push(known.clone());
                continue;
            }
            let change = Change { preview: Some(outcome?), ..known.clone() };
            news.extend(news_in(&change, known.preview.as_ref()));
            changes.push(change);
        }
        let Some(first) = news.first() else { return Ok(None) };
        let why = first.message.clone();
        let kept = request.revision.warnings.iter().filter(|it| !CODES.contains(&it.code)).cloned();
        // The digest has to change, also where a warning's list is cut short.
        let warnings =
            news.into_iter().chain(changes.iter().flat_map(warnings)).chain(kept).collect();
        Ok(Some(Repreview { changes, warnings, why }))
    }
}

fn news_in(change: &Change, known: Option<&Preview>) -> Option<Fault> {
    let (id, now) = (&change.resource, change.preview.as_ref()?);
    let had =
        |test: &dyn Fn(&PartChange) -> bool| known.is_some_and(|it| it.parts.iter().any(test));
    let is_news = |part: &PartChange| match change.action() {
        // All that a deleted resource is composed of goes, whether it was listed or not.
        Action::Delete => {
            part.action == PartAction::Delete
                && had(&|it| it.is_like(&PartChange { action: PartAction::Orphan, ..part.clone() }))
        }
        _ => !had(&|it| it.is_like(part)),
    };
    let message = match now.losses().position(is_news) {
        Some(at) => {
            let part = change.public_preview()?.losses().nth(at)?.clone();
            format!("the change of {id} would now also {} {part}", part.action)
        }
        None if now.failed && known.is_none_or(|it| !it.failed) => {
            format!("the change of {id} can no longer be previewed")
        }
        None => return None,
    };
    Some(Fault::new("", Code::PreviewChanged, message))
}
