//! The manifest that undoes an earlier change, and what of that change stays.

use std::borrow::Cow;

use itertools::Itertools;
use serde_json::Value;

use super::draft::ChangeDraft;
use super::wanted::Wanted;
use crate::inventory::Manifest;
use crate::manifest;
use crate::model::{self, Change, Code, Fault, FieldPath, Problem, ProblemKind, some_of};
use crate::policy::{self, Ttl};

/// Each costs a check against the schema.
const MOST_FIELDS_TRIED: usize = 50;
const MOST_NAMED: usize = 20;
/// A field with one of these in its path is taken for the size of a disk.
const DISK_WORDS: [&str; 3] = ["disk", "storage", "volume"];

impl ChangeDraft<'_> {
    /// For an update or a delete that is to be undone.
    pub(super) fn undone<'m>(
        &mut self,
        change: &Change,
        existing: Option<&'m Manifest>,
    ) -> Result<Wanted<'m>, Problem> {
        let (id, old) = (&change.resource, change.old.as_ref().unwrap_or_default());
        let now = existing.map(Manifest::value);
        let mut new = match now {
            Some(now) => {
                manifest::undo(old, &change.new, now).map_err(|it| changed_since(change, it))?
            }
            None => old.clone(),
        };
        let end =
            policy::expires_at(&new).filter(|it| Some(*it) != now.and_then(policy::expires_at));
        if end.is_some_and(|it| it <= model::now()) {
            now.and_then(policy::expires_at).map_or(Ttl::Never, Ttl::Until).write(&mut new);
            self.not_undone("ttl", "the earlier expiry has passed, so it does not come back");
        }
        match now {
            Some(now) => self.keep_what_cannot_go_back(now, &mut new)?,
            None if self.product.holds_data => {
                self.not_undone("", format!("{id} is made anew, without the data that it had"));
            }
            None => {}
        }
        let preview = change.public_preview().filter(|_| now.is_some()).unwrap_or_default();
        if let Some(parts) = some_of(MOST_NAMED, preview.losses().map(ToString::to_string)) {
            self.not_undone(
                "",
                format!("these parts are made anew, without what they held: {parts}"),
            );
        }
        Ok(Wanted { new, accepted: now.map(Cow::Borrowed), handover: None })
    }

    /// A delete would take later changes with it.
    pub(super) fn require_as_created(&self, change: &Change) -> Result<(), Problem> {
        let now = self.existing(&change.resource)?;
        let later = manifest::object_differences(&change.new, now.value());
        match later.is_empty() {
            true => Ok(()),
            false => Err(changed_since(change, later.into_iter().map(|it| it.field).collect())),
        }
    }

    /// Leaves as they are the fields that the schema does not let go back, such as a version.
    fn keep_what_cannot_go_back(&mut self, now: &Value, new: &mut Value) -> Result<(), Problem> {
        let product = self.product;
        let errors = |object: &Value| product.check(object, Some(now)).errors;
        let fields = manifest::object_differences(now, new).into_iter().map(|it| it.field);
        let (mut refusals, mut stay) = (errors(new), Vec::new());
        for field in fields.take(MOST_FIELDS_TRIED).collect_vec() {
            if refusals.is_empty() {
                break;
            }
            let mut trial = new.clone();
            field.set(&mut trial, field.find(now).cloned());
            let left = errors(&trial);
            if let Some(why) = refusals.iter().find(|it| !left.contains(it))
                && left.len() < refusals.len()
            {
                stay.push(Fault::new(
                    field,
                    Code::NotUndone,
                    format!("cannot go back: {}", why.message),
                ));
                (*new, refusals) = (trial, left);
            }
        }
        if !stay.is_empty() && manifest::is_same_object(now, new) {
            return Err(Problem::of(ProblemKind::Conflict, Code::CannotUndo, stay));
        }
        self.warnings.extend(stay);
        for shrunk in policy::shrinkage(&product.defaulted(now), &product.defaulted(new)) {
            let path = shrunk.field.to_string().to_lowercase();
            if DISK_WORDS.iter().any(|it| path.contains(it)) {
                self.not_undone(shrunk.field, "most clouds cannot shrink a disk that has grown");
            }
        }
        Ok(())
    }

    fn not_undone(&mut self, field: impl Into<FieldPath>, message: impl Into<String>) {
        self.warnings.push(Fault::new(field, Code::NotUndone, message));
    }
}

fn changed_since(change: &Change, fields: Vec<FieldPath>) -> Problem {
    let message = format!("has changed in {} since that request", change.resource);
    let fault = |field| {
        Fault::new(field, Code::ChangedSince, &message)
            .with_hint("its history says by whom; undo that first, or make a request of your own")
    };
    Problem::of(ProblemKind::Conflict, Code::ChangedSince, fields.into_iter().map(fault).collect())
}
