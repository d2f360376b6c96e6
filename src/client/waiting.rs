//! Following something until it ends: through a restart of the server, and up to a timeout or Ctrl-C.

use std::time::Duration;

use indicatif::ProgressBar;
use jiff::SignedDuration;
use reqwest::Response;
use serde_json::Value;
use tokio::time::{sleep, timeout};

use super::api::{Api, Call};
use super::failure::{Exit, Failure, Result};
use super::printable;
use super::terminal::Terminal;

/// Events come in bursts, and one look after each burst is enough.
const BURST: Duration = Duration::from_millis(150);
/// Not all that matters has an event, and a proxy may hold events back.
const LONGEST_SILENCE: Duration = Duration::from_secs(3);
const WITHOUT_EVENTS: Duration = Duration::from_secs(1);

/// Says when it is worth looking again. What has changed is read from the record itself.
pub struct Changes<'a> {
    api: &'a Api,
    events: Call,
    stream: Option<Response>,
}

impl<'a> Changes<'a> {
    pub fn new(api: &'a Api, filter: Value) -> Self {
        Self { api, events: Call::get(&["events"]).query(filter), stream: None }
    }

    pub async fn next(&mut self) {
        let Some(stream) = &mut self.stream else {
            self.stream =
                timeout(LONGEST_SILENCE, self.api.stream(&self.events)).await.ok().flatten();
            return sleep(if self.stream.is_some() { BURST } else { WITHOUT_EVENTS }).await;
        };
        let has_ended = match timeout(LONGEST_SILENCE, stream.chunk()).await {
            Ok(Ok(Some(_))) => {
                timeout(BURST, async { while let Ok(Some(_)) = stream.chunk().await {} })
                    .await
                    .is_ok()
            }
            Ok(_) => true,
            Err(_) => false,
        };
        if has_ended {
            self.stream = None;
        }
    }
}

/// What has been seen so far.
pub struct Progress<'a> {
    terminal: &'a Terminal,
    spinner: ProgressBar,
    /// Such as "waiting for a review".
    state: String,
    /// Null until the server has answered.
    pub record: Value,
}

impl Progress<'_> {
    /// A line that stays.
    pub fn step(&self, line: &str) -> Result<()> {
        self.spinner.suspend(|| self.terminal.say(&format!("{line}\n")))
    }

    /// The line that the next replaces.
    pub fn is(&mut self, state: String) {
        self.state = printable::line(&state);
        self.spinner.set_message(self.state.clone());
    }
}

pub struct Waiting<'a> {
    pub terminal: &'a Terminal,
    pub changes: Changes<'a>,
    pub timeout: SignedDuration,
    /// The command that takes it up again.
    pub resume: String,
    /// The record, if the server has given it already.
    pub known: Value,
}

impl Waiting<'_> {
    /// Looks until `look` says that it is done, and gives the last record.
    pub async fn until(
        mut self,
        mut look: impl AsyncFnMut(&mut Progress) -> Result<bool>,
    ) -> Result<Value> {
        let mut progress = Progress {
            terminal: self.terminal,
            spinner: self.terminal.spinner(),
            state: "the server has not answered".to_owned(),
            record: self.known,
        };
        let following = async {
            let mut limit = std::pin::pin!(sleep(self.timeout.try_into().unwrap_or_default()));
            // The first look is not cut short, so that a timeout of 0s asks how it stands.
            let mut is_done = look(&mut progress).await;
            loop {
                match is_done {
                    Ok(true) => return Ok(true),
                    Ok(false) => {}
                    Err(it) if it.may_pass() && !progress.record.is_null() => {
                        progress.is(it.lines.concat())
                    }
                    Err(failure) => return Err(failure),
                }
                let again = async {
                    self.changes.next().await;
                    look(&mut progress).await
                };
                tokio::select! {
                    looked = again => is_done = looked,
                    () = &mut limit => return Ok(false),
                }
            }
        };
        let outcome = tokio::select! {
            biased;
            Ok(()) = tokio::signal::ctrl_c() => None,
            outcome = following => Some(outcome),
        };
        progress.spinner.finish_and_clear();
        let why = match outcome.transpose()? {
            Some(true) => return Ok(progress.record),
            Some(false) => format!("timed out after {:#}", self.timeout),
            None => "interrupted".to_owned(),
        };
        let sentence =
            format!("{why} ({}); it goes on, so resume with: {}", progress.state, self.resume);
        Err(Failure::about(Exit::StillWaiting, progress.record, sentence))
    }
}
