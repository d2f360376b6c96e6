//! Whether a playbook may try once more.

use jiff::{SignedDuration, Timestamp};

use super::Playbook;
use crate::model::{Phase, Request};

/// An attempt counts until the resource has been ready again, and for this long even then. So a
/// resource that flaps gets no more fixes than one that stays broken for a day.
const MEMORY: SignedDuration = SignedDuration::from_hours(24);

#[derive(Debug)]
pub struct Attempt {
    pub at: Timestamp,
    /// The request that it became, or why that was refused.
    pub outcome: Result<Request, String>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    Go,
    /// The last fix is on its way, or has not had its time.
    Wait,
    /// With the reason.
    Stop(String),
}

impl Playbook {
    /// Those of its attempts, oldest first, that belong to the present trouble.
    pub fn recent(
        mut attempts: Vec<Attempt>,
        ready_at: Option<Timestamp>,
        now: Timestamp,
    ) -> Vec<Attempt> {
        attempts.retain(|it| Some(it.at) > ready_at || it.at > now - MEMORY);
        attempts
    }

    pub fn verdict(&self, recent: &[Attempt], now: Timestamp) -> Verdict {
        let Some(last) = recent.last() else { return Verdict::Go };
        let since = match &last.outcome {
            Ok(fix) if fix.phase() <= Phase::Syncing => return Verdict::Wait,
            Ok(fix) if matches!(fix.phase(), Phase::Rejected | Phase::Cancelled) => {
                return Verdict::Stop(format!("its last fix was {}", fix.phase()));
            }
            Ok(fix) => {
                let arrival = fix.timeline.iter().find(|it| it.phase > Phase::Syncing);
                arrival.map_or(last.at, |it| it.at)
            }
            Err(_) => last.at,
        };
        let is_cooling = now < since + SignedDuration::from_secs(self.cool_down_seconds.into());
        match &last.outcome {
            Err(why) if is_cooling || recent.len() >= self.attempts.get() => {
                Verdict::Stop(format!("its last fix was refused: {why}"))
            }
            _ if is_cooling => Verdict::Wait,
            _ if recent.len() < self.attempts.get() => Verdict::Go,
            _ => Verdict::Stop(format!(
                "it has reached its limit of {}, and that did not help",
                self.attempts
            )),
        }
    }
}
