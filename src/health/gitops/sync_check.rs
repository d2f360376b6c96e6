//! Finds the routes that could bring a change, and tells of the most promising.
//!
//! They are matched by repository and path. A tracking label would only be there after a sync.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::case::{Case, History, Verdict};
use super::coverage::{Coverage, Files, coverage};
use super::merged::MergedChange;
use super::objects::GitOpsObjects;
use super::route::{Follows, Route, Tool};
use super::sync_delay::SyncDelay;
use super::sync_fault::SyncFault;
use super::{argo, flux};
use crate::clone_url::{Likeness, RepositoryKey};
use crate::delivery::path::inside;
use crate::health::Rules;
use crate::model::text;

pub struct SyncCheck<'a> {
    merged: &'a MergedChange<'a>,
    candidates: Vec<Candidate<'a>>,
    is_whole: bool,
}

struct Candidate<'a> {
    route: Route<'a>,
    /// None for an artifact.
    likeness: Option<Likeness>,
    coverage: Coverage,
    has_folder: bool,
    /// The tool's own record has the object.
    has_object: bool,
}

/// What one route means for the change, from the best news to the worst.
enum Finding {
    Delivered,
    Held(SyncDelay),
    /// It may bring the change, in a way that we cannot follow.
    Doubt,
    /// It comes close, and this is why it misses. Another route may still be on its way.
    NearMiss(String),
    Unrelated,
}

impl<'a> SyncCheck<'a> {
    pub fn new(
        objects: &'a GitOpsObjects,
        delivery: &'a MergedChange<'a>,
        files: &dyn Files,
    ) -> Self {
        let ours = RepositoryKey::of(delivery.url);
        let candidates = argo::routes(objects).chain(flux::routes(objects)).filter_map(|route| {
            let likeness = match route.url {
                Some(url) => Some(ours.likeness(&RepositoryKey::of(url))?),
                None => None,
            };
            let has_object = inventory(&route).any(|it| delivery.is(it));
            let coverage = match has_object && route.url.is_some() {
                true => Coverage::Covered,
                false => coverage(files, &route.folder, route.reading, delivery.path),
            };
            if coverage == Coverage::Elsewhere {
                return None;
            }
            let has_folder = files.has_folder(&route.folder);
            Some(Candidate { route, likeness, coverage, has_folder, has_object })
        });
        Self { merged: delivery, candidates: candidates.collect(), is_whole: objects.is_whole }
    }

    /// The commits of which [`Self::sync_delay`] has to know whether they include the merge.
    pub fn commits(&self) -> BTreeSet<&'a str> {
        self.candidates.iter().flat_map(|it| it.route.commits()).collect()
    }

    pub fn sync_delay(&self, history: &History, rules: &Rules) -> Option<SyncDelay> {
        // Only the route that has applied an object can prune it.
        let is_owned = self.merged.is_deletion() && self.candidates.iter().any(|it| it.has_object);
        let candidates = self.candidates.iter().filter(|it| it.has_object || !is_owned);
        let findings = candidates.map(|it| (self.examine(it, history, rules), &it.route.folder));
        let best = findings.min_by_key(|(finding, folder)| (finding.rank(), Reverse(folder.len())));
        match best.map_or(Finding::Unrelated, |(finding, _)| finding) {
            Finding::Held(sync_delay) => Some(sync_delay),
            Finding::Delivered | Finding::Doubt => None,
            Finding::NearMiss(why) => self.uncovered(&format!(": {why}")),
            Finding::Unrelated => self.uncovered(""),
        }
    }

    fn examine(&self, candidate: &Candidate, history: &History, rules: &Rules) -> Finding {
        let Candidate { route, likeness, has_folder, .. } = candidate;
        let merged = self.merged;
        let case = Case { route, merged, history, rules, has_folder: *has_folder };
        let is_known = |commit: &str| history.get(commit).is_some_and(Option::is_some);
        // A commit that we have too shows that another address leads to our repository.
        let is_ours = *likeness == Some(Likeness::Same)
            || route.commits().any(is_known)
            || (*likeness == Some(Likeness::SamePath) && route.commits().next().is_none());

        if route.url.is_none() {
            let has_kind = inventory(route).any(|[group, kind, ..]| merged.is_of_kind(group, kind));
            return if is_ours || has_kind { Finding::Doubt } else { Finding::Unrelated };
        }
        let is_covered = match &candidate.coverage {
            Coverage::Covered => true,
            // A deleted file has left its kustomization as well.
            Coverage::Unlisted(folder) => merged.is_deletion() && self.is_beside(folder),
            _ => false,
        };
        if !is_ours || !route.is_local {
            let may_cover = is_covered || candidate.coverage == Coverage::Unsure;
            return if may_cover { Finding::Doubt } else { Finding::Unrelated };
        }
        if !is_covered && candidate.coverage != Coverage::Unsure {
            return self.missed(candidate);
        }

        let has_merge = case.includes_merge(route.fetched);
        let verdict = match route.follows {
            Follows::Named(other) if !route.is_on(merged.branch) && !has_merge => {
                let summary = format!("{route} follows {other}, not {}.", merged.branch);
                case.fault(SyncFault::OtherRevision, summary, "")
            }
            // It is on another branch, or merely ahead of us.
            Follows::DefaultBranch if !route.fetched.is_none_or(is_known) => return Finding::Doubt,
            _ if route.tool == Tool::Flux => flux::judge(&case),
            _ => argo::judge(&case),
        };
        match (verdict, is_covered) {
            (Verdict::Delivered, _) => Finding::Delivered,
            (Verdict::Held(sync_delay), true) => Finding::Held(sync_delay),
            (Verdict::Held(_), false) => Finding::Doubt,
            (Verdict::LeftOut, true) => Finding::Held(self.left_out(route)),
            (Verdict::LeftOut, false) => Finding::Unrelated,
        }
    }

    fn missed(&self, Candidate { route, coverage, .. }: &Candidate) -> Finding {
        let path = self.merged.path;
        let (folder, why) = match coverage {
            Coverage::Unlisted(folder) => {
                (folder, format!("the kustomization in {folder}/ does not list it for {route}"))
            }
            Coverage::NotRecursive => (
                &route.folder,
                format!("{route} reads {} without directory.recurse", route.place()),
            ),
            _ => (&route.folder, format!("{route} leaves it out by its name")),
        };
        // What is set up for the file's very folder is what was meant to apply it.
        if self.is_beside(folder) {
            let summary = format!("Nothing applies {path}: {why}.");
            return Finding::Held(SyncFault::NotCovered.at(route.object, summary, ""));
        }
        Finding::NearMiss(why)
    }

    fn is_beside(&self, folder: &str) -> bool {
        inside(folder, self.merged.path).is_some_and(|it| !it.contains('/'))
    }

    fn left_out(&self, route: &Route) -> SyncDelay {
        let MergedChange { resource, .. } = self.merged;
        let settings = [&route.object["spec"], &route.source["kustomize"]];
        let keys = ["targetNamespace", "namespace", "namePrefix", "nameSuffix"];
        let changes = |key: &&str| {
            let mut values = settings.iter().map(|it| text(&it[*key]));
            values.any(|it| !it.is_empty() && resource.namespace.as_deref() != Some(it))
        };
        let start = format!("{route} has the commit, but not {resource}");
        match keys.into_iter().find(changes) {
            Some(key) => {
                SyncFault::Rewritten.at(route.object, format!("{start}: its {key} renames it."), "")
            }
            None => {
                let summary = format!("{start}, so something ignores or renames it.");
                SyncFault::NotCovered.at(route.object, summary, "")
            }
        }
    }

    fn uncovered(&self, why: &str) -> Option<SyncDelay> {
        let MergedChange { path, resource, .. } = self.merged;
        let waiting_for = format!("an Application or Kustomization that applies {path}{why}");
        let summary =
            format!("No Application or Kustomization on the cluster applies {path}{why}.");
        let fault = SyncFault::NotCovered.about(
            format!("{}/{}", resource.kind(), resource.name),
            summary,
            "",
        );
        self.is_whole.then(|| self.merged.after_grace_period(waiting_for, fault))
    }
}

impl Finding {
    fn rank(&self) -> u8 {
        let is_about_setup = |rule: &String| {
            [SyncFault::NotCovered, SyncFault::OtherRevision].iter().any(|it| it.rule() == *rule)
        };
        match self {
            Self::Delivered => 0,
            Self::Held(SyncDelay { diagnosis: None, .. }) => 1,
            // A route that was never going to bring it says less than one that would have.
            Self::Held(SyncDelay { diagnosis: Some(it), .. })
                if it.rule.iter().any(is_about_setup) =>
            {
                4
            }
            Self::Held(_) => 2,
            Self::Doubt => 3,
            Self::NearMiss(_) => 5,
            Self::Unrelated => 6,
        }
    }
}

/// Each tool's list is empty for the other's object.
fn inventory<'a>(route: &Route<'a>) -> impl Iterator<Item = [&'a str; 4]> {
    argo::inventory(route.object).chain(flux::inventory(route.object))
}
