//! A request, and the only ways in which it moves on.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    Action, Caller, Change, Fault, Health, News, Obstacle, Phase, Principal, Progress, RequestId,
    Scope, Status, Target, TimelineEntry, WaitingFor, digest_of,
};

#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    pub id: RequestId,
    pub parent: Option<RequestId>,
    pub phase: Phase,
    /// Rises with every save; a save of an older version is refused.
    pub version: i64,
    pub requester: Principal,
    pub actor: Option<Principal>,
    pub target: Target,
    pub revision: Revision,
    pub changes: Vec<Change>,
    pub progress: Progress,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// Timeline entries that the store has not yet turned into events.
    pub unannounced: Vec<TimelineEntry>,
}

/// What was asked for, beside the changes. Stored as JSON.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Revision {
    pub digest: String,
    pub reason: Option<String>,
    pub after: Vec<RequestId>,
    pub warnings: Vec<Fault>,
    /// A rule could not be evaluated, so a person has to look.
    pub needs_review: bool,
}

impl Request {
    /// Beyond this only phases are recorded, so that a flapping resource cannot grow a record.
    const MOST_NOTES: usize = 200;

    pub fn new(caller: &Caller, target: Target, changes: Vec<Change>, revision: Revision) -> Self {
        let now = super::now();
        let covered = changes.iter().map(|it| json!([it.resource.key(), it.old, it.new]));
        let (phase, waiting_for) = if revision.after.is_empty() {
            (Phase::Queued, Self::waiting_for_pull_request())
        } else {
            (Phase::Waiting, Obstacle::Requests.saying("the requests named in \"after\""))
        };
        let mut request = Self {
            id: RequestId::generate(),
            parent: None,
            phase,
            version: 0,
            requester: caller.requester.clone(),
            actor: caller.actor.clone(),
            target,
            revision: Revision { digest: digest_of(covered.collect()), ..revision },
            changes,
            progress: Progress { waiting_for: Some(waiting_for), ..Progress::default() },
            created_at: now,
            updated_at: now,
            unannounced: Vec::new(),
        };
        request.record("Request accepted".to_owned(), Some(caller.label()));
        request
    }

    pub fn waiting_for_pull_request() -> WaitingFor {
        Obstacle::PullRequest.saying("the pull request to be opened")
    }

    /// Moves to `phase`, which must be one that [`Phase::may_become`] allows.
    pub fn enter(&mut self, phase: Phase, message: impl Into<String>, by: Option<String>) {
        debug_assert!(
            self.is_parent() || self.phase.may_become(phase),
            "{} to {phase}",
            self.phase
        );
        self.phase = phase;
        self.progress.waiting_for = None;
        if !phase.is_open() {
            self.progress.closing = None;
        }
        self.record(message.into(), by);
    }

    /// Begins to follow these manifests, one for each change, to the cluster.
    pub fn track(&mut self, manifests: Vec<Value>, message: impl Into<String>) {
        self.progress.merged = manifests;
        self.enter(Phase::Syncing, message, None);
        self.wait_for(Obstacle::Sync.saying("the cluster to take it up"));
    }

    /// Adds to the timeline, unless it would only repeat its last entry.
    pub fn note(&mut self, message: impl Into<String>, by: Option<String>) {
        let message = message.into();
        let timeline = &self.progress.timeline;
        let repeats = timeline.last().is_some_and(|last| last.message == message);
        if by.is_some() || (!repeats && timeline.len() < Self::MOST_NOTES) {
            self.record(message, by);
        }
    }

    pub fn wait_for(&mut self, waiting_for: WaitingFor) {
        self.progress.waiting_for = Some(waiting_for);
    }

    /// Takes on the state of the request's resources, and notes a new fault.
    pub fn observe(&mut self, status: Status) {
        if self.progress.status.as_ref() == Some(&status) {
            return;
        }
        if let Some(diagnosis) = &status.diagnosis {
            self.note(diagnosis.summary.clone(), None);
        }
        self.progress.status = Some(status);
    }

    fn record(&mut self, message: String, by: Option<String>) {
        let entry = TimelineEntry { at: super::now(), phase: self.phase, message, by };
        self.unannounced.push(entry.clone());
        self.progress.timeline.push(entry);
    }

    pub fn is_parent(&self) -> bool {
        !self.progress.children.is_empty()
    }

    pub fn is_approved(&self) -> bool {
        self.progress.approval.as_ref().is_some_and(|it| it.digest == self.revision.digest)
    }

    pub fn needs_person(&self) -> bool {
        self.progress.waiting_for.as_ref().is_some_and(|it| it.needs_person)
    }

    pub fn health(&self) -> Option<Health> {
        self.progress.status.as_ref().map(|status| status.health)
    }

    pub fn scopes(&self) -> Vec<Scope> {
        self.changes.iter().flat_map(Change::scopes).collect()
    }

    /// Such as "Create valkeycache payments/cart". It holds checked names and no free text.
    pub fn title(&self) -> String {
        let Some((first, others)) = self.changes.split_first() else {
            return "No changes".to_owned();
        };
        let verb = match first.action() {
            Action::Create => "Create",
            Action::Update => "Update",
        };
        match others.len() {
            0 => format!("{verb} {}", first.resource),
            more => format!("{verb} {} and {more} more", first.resource),
        }
    }

    /// What listeners should hear of a save: each new timeline entry, or else the present state.
    pub fn news(&self) -> Vec<News> {
        let news = |phase: Phase, message: String| News::Request {
            request: self.id,
            parent: self.parent,
            phase,
            done: phase.is_done(),
            health: self.health().filter(|_| phase == self.phase),
            message,
            resources: self.changes.iter().map(|it| it.resource.clone()).collect(),
        };
        match (&self.unannounced[..], &self.progress.waiting_for) {
            ([], Some(it)) => vec![news(self.phase, format!("Waiting for {}", it.message))],
            (entries, _) => entries.iter().map(|it| news(it.phase, it.message.clone())).collect(),
        }
    }
}
