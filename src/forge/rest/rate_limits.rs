//! Rate limits: once one is reached, no call goes out until it has passed.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use jiff::Timestamp;
use parking_lot::Mutex;
use reqwest::StatusCode;
use tokio::sync::MutexGuard;
use tokio::time::Instant;

use super::Reply;
use crate::forge::{Error, Result};

const SHORTEST: Duration = Duration::from_secs(1);
/// No forge counts over more than an hour, so a longer wait is somebody's mistake.
const LONGEST: Duration = Duration::from_secs(3600);
/// When the forge does not say how long.
const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_secs(60))
    .with_max_delay(LONGEST)
    .without_max_times();
/// How much later than we last knew of it a write that got no reply may still reach the forge.
const IN_FLIGHT: Duration = Duration::from_secs(1);

pub struct RateLimits {
    pause: Mutex<Pause>,
    /// The least time from one write's end to the next one's start.
    pace: Option<Duration>,
    next_write: tokio::sync::Mutex<Instant>,
}

struct Pause {
    until: Instant,
    backoff: ExponentialBackoff,
}

/// Other writes wait while this is held.
pub struct WritePermit<'a> {
    next_write: MutexGuard<'a, Instant>,
    pace: Duration,
    is_answered: bool,
}

impl WritePermit<'_> {
    pub fn answered(mut self) {
        self.is_answered = true;
    }
}

impl Drop for WritePermit<'_> {
    fn drop(&mut self) {
        let in_flight = if self.is_answered { Duration::ZERO } else { IN_FLIGHT };
        *self.next_write = Instant::now() + in_flight + self.pace;
    }
}

impl RateLimits {
    pub fn new(pace: Option<Duration>) -> Self {
        let now = Instant::now();
        Self {
            pause: Mutex::new(Pause { until: now, backoff: BACKOFF.build() }),
            pace,
            // The process before this one may have been killed in the middle of a write.
            next_write: (now + IN_FLIGHT + pace.unwrap_or_default()).into(),
        }
    }

    pub fn check(&self) -> Result<()> {
        match self.pause.lock().until.saturating_duration_since(Instant::now()) {
            Duration::ZERO => Ok(()),
            retry_after => Err(Error::Limited { retry_after }),
        }
    }

    pub async fn write_permit(&self) -> Result<Option<WritePermit<'_>>> {
        let Some(pace) = self.pace else { return Ok(None) };
        let next_write = self.next_write.lock().await;
        self.check()?;
        tokio::time::sleep_until(*next_write).await;
        Ok(Some(WritePermit { next_write, pace, is_answered: false }))
    }

    /// Fails if the reply is a refusal because of a limit.
    pub fn note(&self, reply: &Reply) -> Result<()> {
        let announced = announced_wait(reply);
        let is_limit = match reply.status {
            StatusCode::TOO_MANY_REQUESTS => true,
            StatusCode::SERVICE_UNAVAILABLE => announced.is_some(),
            // GitHub's other form, which only its words may tell from a missing right.
            StatusCode::FORBIDDEN => {
                let words = reply.message().to_lowercase();
                announced.is_some() || words.contains("rate limit") || words.contains("abuse")
            }
            _ => false,
        };
        if is_limit {
            return Err(self.reached(reply));
        }
        match reset_wait(reply) {
            // This call was the last that is allowed.
            Some(wait) => drop(self.pause_for(wait)),
            None => self.pause.lock().backoff = BACKOFF.build(),
        }
        Ok(())
    }

    pub fn reached(&self, reply: &Reply) -> Error {
        let wait = announced_wait(reply).unwrap_or_else(|| {
            let mut pause = self.pause.lock();
            // Calls that were under way together count once.
            match pause.until <= Instant::now() {
                true => pause.backoff.next().unwrap_or(LONGEST),
                false => SHORTEST,
            }
        });
        self.pause_for(wait)
    }

    fn pause_for(&self, wait: Duration) -> Error {
        let (mut pause, now) = (self.pause.lock(), Instant::now());
        pause.until = pause.until.max(now + wait.clamp(SHORTEST, LONGEST));
        Error::Limited { retry_after: pause.until - now }
    }
}

fn announced_wait(reply: &Reply) -> Option<Duration> {
    let seconds = reply.header("retry-after").and_then(|it| it.parse().ok());
    (seconds.map(Duration::from_secs))
        .or_else(|| reply.date("retry-after").map(|end| time_until(end, reply)))
        .or_else(|| reset_wait(reply))
}

/// GitHub's headers, or GitLab's.
fn reset_wait(reply: &Reply) -> Option<Duration> {
    ["x-ratelimit", "ratelimit"].into_iter().find_map(|prefix| {
        reply.header(&format!("{prefix}-remaining")).filter(|it| *it == "0")?;
        let end = reply.header(&format!("{prefix}-reset"))?.parse().ok()?;
        Some(time_until(Timestamp::from_second(end).ok()?, reply))
    })
}

fn time_until(end: Timestamp, reply: &Reply) -> Duration {
    end.duration_since(reply.sent_at()).try_into().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sent at second 1000 of the epoch, by the forge's clock.
    fn reply(status: u16, headers: &[(&'static str, &str)], message: &str) -> Reply {
        let date = [("date", "Thu, 01 Jan 1970 00:16:40 GMT")];
        let headers = headers.iter().chain(&date);
        Reply {
            status: status.try_into().unwrap(),
            headers: headers
                .map(|(name, it)| (name.parse().unwrap(), it.parse().unwrap()))
                .collect(),
            body: serde_json::json!({"message": message}).to_string().as_bytes().into(),
        }
    }

    fn seconds(outcome: Result<()>) -> u64 {
        match outcome {
            Err(Error::Limited { retry_after }) => retry_after.as_secs(),
            _ => 0,
        }
    }

    #[test]
    fn each_form_of_a_limit_gives_its_wait() {
        let spent = [("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "1300")];
        let not_spent = [("x-ratelimit-remaining", "7"), ("x-ratelimit-reset", "1300")];
        for (reply, expected) in [
            (reply(429, &[("retry-after", "30")], ""), 30),
            (reply(429, &[("retry-after", "Thu, 01 Jan 1970 00:17:25 GMT")], ""), 45),
            (reply(429, &[("retry-after", "18446744073709551615")], ""), 3600),
            (reply(429, &[("retry-after", "soon")], ""), 60),
            (reply(429, &[("ratelimit-remaining", "0"), ("ratelimit-reset", "1020")], ""), 20),
            (reply(503, &[("retry-after", "30")], ""), 30),
            (reply(503, &[], ""), 0),
            (reply(403, &spent, ""), 300),
            (reply(403, &not_spent, "You have exceeded a secondary rate limit"), 60),
            (reply(403, &not_spent, "Resource not accessible"), 0),
        ] {
            let limits = RateLimits::new(None);
            assert_eq!(seconds(limits.note(&reply)), expected, "{:?}", reply.headers);
            assert!(expected > 0 || limits.check().is_ok());
        }

        let limits = RateLimits::new(None);
        assert!(limits.note(&reply(200, &spent, "")).is_ok());
        assert!(limits.check().is_err());
    }

    #[tokio::test]
    async fn a_write_waits_for_one_that_may_still_be_on_its_way() {
        let (pace, start) = (Duration::from_millis(10), Instant::now());
        let limits = RateLimits::new(Some(pace));
        let first = limits.write_permit().await.unwrap().unwrap();
        assert!(start.elapsed() >= IN_FLIGHT + pace, "a predecessor's write");

        let abandoned = Instant::now();
        drop(first);
        let second = limits.write_permit().await.unwrap().unwrap();
        assert!(abandoned.elapsed() >= IN_FLIGHT + pace, "our own, with no reply");

        let answered = Instant::now();
        second.answered();
        let next = *limits.next_write.lock().await;
        assert!((answered + pace..=Instant::now() + pace).contains(&next));
    }

    #[test]
    fn a_guess_doubles_until_a_call_gets_through() {
        let limits = RateLimits::new(None);
        let waits = [429, 429, 200, 429].map(|status| {
            limits.pause.lock().until = Instant::now();
            seconds(limits.note(&reply(status, &[], "")))
        });
        assert_eq!(waits, [60, 120, 0, 60]);
    }
}
