//! The means that all rules use. A rule either passes, or halts with what has to come first, so
//! `?` reads as "once that is so".

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::action::{Action, Command, Query, Sleep, Wake};
use super::facts::{Known, Setting};
use crate::model::{ObstacleKind, Request, RequestEvent, Wait};

const SHORTEST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(32);

pub(super) struct Case<'a> {
    pub request: &'a Request,
    pub setting: Setting,
    pub facts: &'a Known,
    pub now: Timestamp,
}

pub(super) type Rule<T = ()> = Result<T, Action>;

pub(super) fn known<T>(fact: &Option<T>, query: Query) -> Rule<&T> {
    fact.as_ref().ok_or(Action::Read(query))
}

pub(super) fn run<T>(command: Command) -> Rule<T> {
    Err(Action::Run(command))
}

pub(super) fn apply<T>(event: RequestEvent) -> Rule<T> {
    Err(Action::Apply(Box::new(event)))
}

pub(super) fn sleep<T>(sleep: impl Into<Sleep>) -> Rule<T> {
    Err(Action::Sleep(sleep.into()))
}

/// Looks again after as long as it has waited already, so the pauses double.
pub(super) fn look_again(waited: SignedDuration) -> Wake {
    let waited = Duration::try_from(waited).unwrap_or_default();
    Wake::After(waited.saturating_add(SHORTEST_PAUSE).min(LONGEST_PAUSE))
}

impl Case<'_> {
    /// Shows the obstacle, and ends the run.
    pub fn wait<T>(&self, wait: Wait, until: impl Into<Sleep>) -> Rule<T> {
        self.show(wait, None)?;
        sleep(until)
    }

    /// For what should pass in a moment, with nothing to tell us when it has.
    pub fn keep_looking<T>(&self, wait: Wait) -> Rule<T> {
        let wake = look_again(self.age_of(wait.kind));
        self.wait(wait, wake)
    }

    /// The note is made only if the obstacle is new.
    pub fn show(&self, wait: Wait, note: Option<String>) -> Rule {
        match self.request.state.obstacle() {
            Some(shown) if shown.then(wait.clone(), self.now) != *shown => {
                let note = note.filter(|_| !self.is_shown(&wait));
                apply(RequestEvent::Blocked { wait, note })
            }
            _ => Ok(()),
        }
    }

    pub fn is_shown(&self, wait: &Wait) -> bool {
        let shown = self.request.state.wait();
        shown.is_some_and(|shown| shown.kind == wait.kind && shown.message == wait.message)
    }

    pub fn since(&self, kind: ObstacleKind) -> Option<Timestamp> {
        self.request.state.obstacle()?.since.get(&kind).copied()
    }

    /// Zero for an obstacle that does not stand.
    pub fn age_of(&self, kind: ObstacleKind) -> SignedDuration {
        self.since(kind).map(|since| self.now.duration_since(since)).unwrap_or_default()
    }

    pub fn has_landed(&self) -> Rule<bool> {
        known(&self.facts.has_landed, Query::Landed).copied()
    }

    pub fn save(&self) -> Rule {
        if self.request.is_saved() { Ok(()) } else { Err(Action::Save) }
    }
}
