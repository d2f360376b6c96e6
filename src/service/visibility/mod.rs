//! The one filter between what we know and what a caller is told.
//!
//! A request's timeline, events and audit entries have many readers, so they never name anything
//! of another team's. All that may is in the fields that are filtered here: files, their paths, a
//! GitOps tool's own words, and the parts of a resource.

mod files;
mod parts;

use std::ops::Deref;

pub use parts::Part;

use super::{Plan, Service};
use crate::health::{self, Audience};
use crate::inventory::{Manifest, Object, Resource};
use crate::model::{Caller, Change, Code, Fault, Problem, Request, ResourceId, Scope, Target};
use crate::policy::Right;

/// What has been filtered for a caller. Only this module makes one, and the use cases give the
/// interfaces no plan and no request in any other form.
#[derive(Debug)]
pub struct Shown<T>(T);

impl<T> Shown<T> {
    pub fn into_inner(self) -> T {
        self.0
    }
}

impl<T> Deref for Shown<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl From<Problem> for Shown<Plan> {
    /// A plan for a body that could not even be understood.
    fn from(problem: Problem) -> Self {
        Self(Plan::refused(problem))
    }
}

pub(super) struct Viewer<'a> {
    service: &'a Service,
    caller: &'a Caller,
}

impl Service {
    pub(super) fn viewer<'a>(&'a self, caller: &'a Caller) -> Viewer<'a> {
        Viewer { service: self, caller }
    }
}

impl Viewer<'_> {
    pub fn sees(&self, scope: &Scope) -> bool {
        self.service.access.allows(self.caller, Right::Read, scope)
    }

    /// Any file may hold anything, so this takes every control plane that the branch serves.
    pub fn sees_all_of(&self, target: &Target) -> bool {
        let Service { inventory, access, .. } = self.service;
        let mut placements =
            inventory.placements.0.iter().filter(|it| it.target == *target).peekable();
        placements.peek().is_some()
            && placements
                .all(|it| access.allows_everywhere(self.caller, Right::Read, &it.control_plane))
    }

    pub fn plan(&self, mut plan: Plan) -> Shown<Plan> {
        for part in &mut plan.parts {
            if part.changes.iter().any(|it| !self.sees_all_of(&it.target)) {
                let changes = part.changes();
                part.files.iter_mut().for_each(|file| files::withhold_others(file, &changes));
                for planned in &mut part.changes {
                    planned.warnings.retain(|it| is_fit_for(it, &changes));
                }
            }
        }
        Shown(plan)
    }

    pub fn request(&self, mut request: Request) -> Shown<Request> {
        let Request { target, changes, progress, revision, .. } = &mut request;
        if !self.sees_all_of(target) {
            progress.files.iter_mut().for_each(|file| files::withhold_others(file, changes));
            revision.warnings.retain(|it| is_fit_for(it, changes));
            let diagnosis = progress.status.as_mut().and_then(|it| it.diagnosis.as_mut());
            if let Some(diagnosis) =
                diagnosis.filter(|it| !self.is_among(health::audience_of(it), changes))
            {
                diagnosis.message = format!("{} has the tool's own words", diagnosis.resource);
            }
        }
        Shown(request)
    }

    fn is_among(&self, audience: Audience, changes: &[Change]) -> bool {
        match audience {
            Audience::Requesters => true,
            Audience::Namespace(namespace) => changes.iter().all(|it| {
                let namespace = Some(namespace.to_owned());
                self.sees(&Scope { namespace, product: "*".to_owned(), ..it.scope() })
            }),
            Audience::Platform => false,
        }
    }

    /// The files that have a part in a resource. Where they are rendered together with another
    /// team's, only those that are sure to be its own.
    pub fn sources(&self, Resource { id, manifest, .. }: &Resource) -> Vec<String> {
        let inventory = &self.service.inventory;
        let Some(Manifest { target, object }) = manifest else { return Vec::new() };
        let Some(snapshot) = inventory.branches.get(target).map(|it| it.snapshot()) else {
            return Vec::new();
        };
        let is_readable = |other: &Object| match inventory.locate(target, other) {
            Some(it) => self.sees(&it.scope(inventory.owner(&it, &other.value).as_deref())),
            None => other.namespace().is_none_or(|it| Some(it) == id.namespace.as_deref()),
        };
        match self.sees_all_of(target) || snapshot.rendered_with(object).all(is_readable) {
            true => snapshot.files_of(object),
            false => snapshot.files_on_route_of(object),
        }
    }

    /// Whether the caller may be told of a file that does not parse, and may hold the resource.
    pub fn may_know_of(&self, target: &Target, path: &str, id: &ResourceId) -> bool {
        self.sees_all_of(target) || is_in_folder_of(path, id)
    }
}

fn is_fit_for(warning: &Fault, changes: &[Change]) -> bool {
    let path = warning.message.split_once(" does not parse").map(|(path, _)| path);
    let path = path.filter(|_| warning.code == Code::UnreadableFile);
    path.is_none_or(|path| changes.iter().any(|it| is_in_folder_of(path, &it.resource)))
}

/// Nothing else tells whose a file is that does not parse.
fn is_in_folder_of(path: &str, id: &ResourceId) -> bool {
    let mut folders = path.rsplit('/').skip(1).skip_while(|it| it.starts_with(id.kind()));
    id.namespace.is_some() && folders.next() == id.namespace.as_deref()
}
