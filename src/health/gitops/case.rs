//! One route and one merged change, and the verdicts that both tools share.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::merged::MergedChange;
use super::route::Route;
use super::sync_delay::SyncDelay;
use super::sync_fault::{SyncFault, first_error, gist, namespace_in, pattern, symptom, tidy};
use crate::health::Rules;
use crate::model::WhoActs;

/// What an API server says of an object's content, as opposed to the tool's rights or the setup.
const ABOUT_CONTENT: [&str; 5] = [
    " is invalid",
    "denied the request",
    "denied request",
    "failed to create typed patch object",
    "unknown field",
];

static FILE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\w./-]*[\w-]\.(?:ya?ml|json)\b"));

/// For each commit that a tool names, whether it includes the merge; none if we do not have it.
pub type History = BTreeMap<String, Option<bool>>;

/// All that it takes to judge one route.
pub struct Case<'a> {
    pub route: &'a Route<'a>,
    pub merged: &'a MergedChange<'a>,
    pub history: &'a History,
    pub rules: &'a Rules,
    /// The base branch still has the route's folder.
    pub has_folder: bool,
}

pub enum Verdict {
    Held(SyncDelay),
    /// The tool has done its part, and the live object will show it.
    Delivered,
    /// It has applied the commit, and the object was not among the manifests.
    LeftOut,
}

impl Case<'_> {
    /// We have every commit up to the merge, so one of our branch that we lack is a later one.
    pub fn includes_merge(&self, commit: Option<&str>) -> bool {
        let known = |commit: &str| self.history.get(commit).copied().flatten();
        commit.is_some_and(|it| known(it).unwrap_or(self.route.is_on(self.merged.branch)))
    }

    pub fn waiting_to(&self, verb: &str) -> Verdict {
        let (tool, commit) = (self.route.tool, self.merged.short_commit());
        let waiting_for = format!("{tool} to {verb} commit {commit} for {}", self.route);
        Verdict::Held(SyncDelay::waiting(waiting_for))
    }

    pub fn fault(&self, sync_fault: SyncFault, summary: String, message: &str) -> Verdict {
        Verdict::Held(sync_fault.at(self.route.object, summary, message))
    }

    pub fn build_failing(&self, message: &str) -> Verdict {
        let (route, message) = (self.route, tidy(message));
        let own = self.merged.path.rsplit('/').next().unwrap_or_default();
        let file = FILE.find(&message).map(|it| it.as_str().trim_start_matches("./"));
        let why = match file {
            Some(file) if [own, self.merged.path].contains(&file) => {
                format!(": it fails at {own}")
            }
            Some(_) => ": another file is at fault".to_owned(),
            None => String::new(),
        };
        let summary = format!("{route} cannot build {}{why}.", route.place());
        self.fault(SyncFault::BuildFailing, summary, &message)
    }

    /// `culprit` is the object that fails, where the tool names one.
    pub fn blocked(&self, culprit: Option<&str>, message: &str) -> Verdict {
        let Some(culprit) = culprit else {
            return self.fault(SyncFault::Blocked, format!("{} cannot sync.", self.route), message);
        };
        // The API server quotes the values that it refuses, and the pull request shows this too.
        let own = self.merged.resource.namespace.as_deref();
        let message = match first_error(message) {
            _ if own.is_none() || namespace_in(culprit) != own => {
                format!("{} has the reason why {culprit} fails", self.route)
            }
            words if words.starts_with(culprit) => words.to_owned(),
            words => format!("{culprit} fails: {words}"),
        };
        self.fault(
            SyncFault::Blocked,
            format!("{} is stopped by another object.", self.route),
            &message,
        )
    }

    /// The API server has turned down the change to our own object.
    pub fn refused(&self, message: &str) -> Verdict {
        let (resource, object) = (self.merged.resource, self.route.object);
        let (sync_fault, summary) = match message.contains("This resource is in-use by") {
            true => (SyncFault::InUse, format!("A Usage keeps {resource} from being deleted.")),
            false => {
                (SyncFault::Refused, format!("The cluster refuses {resource}: {}.", gist(message)))
            }
        };
        let is_requesters = ABOUT_CONTENT.iter().any(|it| message.contains(it));
        let mut sync_delay = sync_fault.at(object, summary, message);
        if let Some(diagnosis) = sync_delay.diagnosis.as_mut().filter(|_| is_requesters) {
            let symptom = symptom(object, "", message);
            diagnosis.who_acts = WhoActs::Requester;
            diagnosis.field = self.rules.diagnose(&symptom, Some(self.merged.manifest)).field;
        }
        Verdict::Held(sync_delay)
    }

    pub fn prune_off(&self, why: &str) -> Verdict {
        let summary = format!("{} will not delete {}: {why}.", self.route, self.merged.resource);
        self.fault(SyncFault::PruneOff, summary, "")
    }

    pub fn folder_gone(&self) -> SyncDelay {
        let Self { route, .. } = self;
        let summary = format!(
            "{route} deletes nothing, since {} went with its last file. Add a .gitkeep there.",
            route.place()
        );
        SyncFault::FolderGone.at(route.object, summary, "")
    }
}
