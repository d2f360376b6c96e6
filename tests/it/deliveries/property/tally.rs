//! How the requests ended.

use std::collections::BTreeMap;
use std::fmt;

use super::requests::Request;

#[derive(Default)]
pub struct Tally {
    pub requests: usize,
    pub merged: usize,
    /// By the environment's shape, the action and the outcome.
    counts: BTreeMap<(String, String, String), usize>,
    /// Why each was refused, or was left as a loose file though a delivery could have taken it.
    pub declined: Vec<String>,
}

impl Tally {
    pub fn accepted(&mut self, request: &Request, delivered: bool) {
        match (request.action(), delivered) {
            ("create", false) if request.has_a_home => self.refused(request, "left loose", ""),
            ("create", false) => self.count(request, "loose"),
            _ => self.count(request, "accepted"),
        }
    }

    pub fn refused(&mut self, request: &Request, code: &str, reason: &str) {
        self.count(request, code);
        let Request { body, environment, .. } = request;
        self.declined.push(format!("{code} ({}): {reason} {body}", environment.shape));
    }

    fn count(&mut self, request: &Request, outcome: &str) {
        let key = (request.environment.shape.clone(), request.action().into(), outcome.into());
        *self.counts.entry(key).or_default() += 1;
        self.requests += 1;
    }

    /// Whether such a request was carried out in an environment whose shape has this word.
    pub fn has_accepted(&self, word: &str, action: &str) -> bool {
        self.counts.keys().any(|it| it.0.contains(word) && it.1 == action && it.2 == "accepted")
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut outcomes = BTreeMap::<_, usize>::new();
        for ((shape, action, outcome), count) in &self.counts {
            writeln!(out, "{shape:26} {action} {outcome:18} {count:4}")?;
            *outcomes.entry(outcome).or_default() += count;
        }
        write!(out, "{} requests, {} merged: {outcomes:?}", self.requests, self.merged)
    }
}
