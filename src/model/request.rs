//! A request, and the only ways in which it moves on.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    Action, AuditAction, AuditEntry, Author, Caller, Change, Closing, Cost, EventPayload, Fault,
    Health, Obstacle, Phase, PolicyDecision, Principal, Progress, RequestId, Scope, Status, Target,
    TimelineEntry, WaitingFor, digest_of,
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
    /// The same for the audit log.
    pub unaudited: Vec<AuditEntry>,
}

/// What was asked for, beside the changes. Stored as JSON.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Revision {
    /// From 1. It has a column of its own.
    #[serde(skip)]
    pub number: i64,
    pub digest: String,
    pub reason: Option<String>,
    pub after: Vec<RequestId>,
    /// The people and agents, other than those who asked, who have amended it.
    pub amended_by: Vec<Principal>,
    /// Those who have amended it, each with the agent that they did it through.
    pub coauthors: Vec<Author>,
    pub cost: Option<Cost>,
    /// What the policies said when it was made.
    pub ruling: PolicyDecision,
    pub warnings: Vec<Fault>,
    /// A person has to look, for a reason that is among the warnings. It never merges by itself.
    pub needs_review: bool,
}

impl Revision {
    /// The digest covers all that an approver reads.
    fn sealed(self, number: i64, changes: &[Change]) -> Self {
        let objects =
            Vec::from_iter(changes.iter().map(|it| (it.resource.key(), &it.old, &it.new)));
        Self { number, digest: digest_of(json!([objects, self.reason, self.warnings])), ..self }
    }
}

impl Request {
    /// Beyond this only phases are recorded, so that a flapping resource cannot grow a record.
    const MOST_NOTES: usize = 200;

    pub fn new(caller: &Caller, target: Target, changes: Vec<Change>, revision: Revision) -> Self {
        let now = super::now();

        let (phase, waiting_for) = match revision.ruling.waiting_for() {
            Some(approval) => (Phase::AwaitingApproval, approval),
            None => Self::first_stop(&revision.after),
        };
        let mut request = Self {
            id: RequestId::generate(),
            parent: None,
            phase,
            version: 0,
            requester: caller.requester.clone(),
            actor: caller.actor.clone(),
            target,
            revision: revision.sealed(1, &changes),
            changes,
            progress: Progress { waiting_for: Some(waiting_for), ..Progress::default() },
            created_at: now,
            updated_at: now,
            unannounced: Vec::new(),
            unaudited: Vec::new(),
        };
        request.record("Request accepted".to_owned(), Some(caller.label()));
        request.audit(AuditAction::Submit, Some(&caller.into()), request.title_and_reason());
        request.take_ruling();
        request
    }

    /// Where a request goes that needs no approval, or has it.
    pub(super) fn first_stop(after: &[RequestId]) -> (Phase, WaitingFor) {
        match after {
            [] => (Phase::Queued, Self::waiting_for_pull_request()),
            _ => (Phase::Waiting, Obstacle::Requests.saying("the requests named in \"after\"")),
        }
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
        let message = message.into();
        if phase.is_done() {
            let end = AuditEntry::new(AuditAction::End, None, &message);
            self.add_to_audit(AuditEntry { code: Some(phase.to_string()), ..end });
        }
        self.record(message, by);
    }

    /// Starts a new revision, which nobody has approved.
    pub fn amend(&mut self, caller: &Caller, changes: Vec<Change>, revision: Revision) {
        let message = match self.void_approvals("It was amended") {
            true => "Amended, which voids the approval",
            false => "Amended",
        };
        self.revise(changes, revision);
        for who in caller.principals() {
            if !self.is_written_by(who) {
                self.revision.amended_by.push(who.clone());
            }
        }
        let author = Author::from(caller);
        if !self.authors().contains(&author) {
            self.revision.coauthors.push(author.clone());
        }
        self.note(message, Some(caller.label()));
        self.audit(AuditAction::Amend, Some(&author), self.title_and_reason());
        if self.phase == Phase::InReview {
            self.wait_for(Obstacle::PullRequest.saying("the pull request to be updated"));
        }
        self.take_ruling();
    }

    pub(super) fn revise(&mut self, changes: Vec<Change>, revision: Revision) {
        self.revision = revision.sealed(self.revision.number + 1, &changes);
        self.changes = changes;
    }

    /// Ends it unmerged: at once, or when the forge has closed what may have reached it.
    pub fn close(&mut self, phase: Phase, message: String, by: Option<String>) {
        if self.progress.proposal.is_none() {
            return self.enter(phase, message, by);
        }
        self.progress.closing = Some(Closing { phase, message, by });
        self.wait_for(Obstacle::Close.saying("the forge to close the pull request"));
    }

    /// Begins to follow these manifests, one for each change, to the cluster.
    pub fn track(&mut self, manifests: Vec<Value>, message: impl Into<String>) {
        let is_as_asked = self.changes.iter().map(|it| &it.new).eq(&manifests);
        self.progress.merged = manifests;
        self.enter(Phase::Syncing, message, None);
        if !is_as_asked {
            self.note(
                "What was merged differs from what was last asked for, and is what we follow",
                None,
            );
        }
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

    /// Whether it does nothing but delete.
    pub fn is_deletion(&self) -> bool {
        self.changes.iter().all(|change| change.action() == Action::Delete)
    }

    /// Whether it deletes a resource whose time to live is over.
    pub fn is_expiry(&self) -> bool {
        self.requester.belongs_to(Principal::EXPIRY)
    }

    /// Open, and not about to be closed.
    pub fn is_undecided(&self) -> bool {
        self.phase.is_open() && self.progress.closing.is_none()
    }

    /// Whether its pull request shows the present revision.
    pub fn is_published(&self) -> bool {
        self.progress.described == self.revision.number
    }

    pub fn is_written_by(&self, who: &Principal) -> bool {
        let mut authors =
            [&self.requester].into_iter().chain(&self.actor).chain(&self.revision.amended_by);
        authors.any(|author| author.is(who))
    }

    pub fn waits_for(&self, obstacle: Obstacle) -> bool {
        self.progress.waiting_for.as_ref().is_some_and(|it| it.kind == obstacle)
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
        // A title that began with "Create" would hide a deletion further down.
        let first = others
            .iter()
            .find(|it| it.action() == Action::Delete)
            .filter(|_| first.action() != Action::Delete)
            .unwrap_or(first);
        let verb = first.action();
        match others.len() {
            0 => format!("{verb} {}", first.resource),
            more => format!("{verb} {} and {more} more", first.resource),
        }
    }

    fn title_and_reason(&self) -> String {
        let reason = self.revision.reason.as_ref().map(|it| format!(": {it}"));
        self.title() + &reason.unwrap_or_default()
    }

    /// What listeners should hear of a save: each new timeline entry, or else the present state.
    pub fn events(&self) -> Vec<EventPayload> {
        let news = |phase: Phase, message: String| EventPayload::Request {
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
