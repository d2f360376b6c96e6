//! Why a command did not end well, and the exit code that says so.

use serde_json::{Value, json};

pub type Result<T> = std::result::Result<T, Failure>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    RefusedOrFailed = 1,
    CouldNotRun = 2,
    StillWaiting = 3,
}

#[derive(Debug)]
pub struct Failure {
    pub exit: Exit,
    /// One sentence, or one for each of several faults.
    pub lines: Vec<String>,
    /// What `--output json` prints: a problem, or the plan or record that is not as wanted.
    pub body: Value,
}

impl Failure {
    pub const UNREACHABLE: &str = "unreachable";

    pub fn new(exit: Exit, code: &str, sentence: impl Into<String>) -> Self {
        let sentence = sentence.into();
        let body = json!({"code": code, "detail": sentence, "errors": []});
        Self { exit, lines: vec![sentence], body }
    }

    pub fn refused(code: &str, sentence: impl Into<String>) -> Self {
        Self::new(Exit::RefusedOrFailed, code, sentence)
    }

    pub fn could_not_run(code: &str, sentence: impl Into<String>) -> Self {
        Self::new(Exit::CouldNotRun, code, sentence)
    }

    pub fn about(exit: Exit, body: Value, sentence: String) -> Self {
        Self { exit, lines: vec![sentence], body }
    }

    /// Whether the same call may well work a little later.
    pub fn may_pass(&self) -> bool {
        let passing = [Self::UNREACHABLE, "unavailable", "rate_limited"];
        passing.iter().any(|code| self.body["code"] == *code)
    }
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self::could_not_run("could_not_run", format!("{error:#}"))
    }
}

/// The innermost cause, such as "Connection refused". The outer ones only repeat the address.
pub fn cause_of(error: reqwest::Error) -> String {
    anyhow::Error::new(error.without_url()).root_cause().to_string()
}
