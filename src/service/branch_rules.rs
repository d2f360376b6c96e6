//! What each base branch requires of a pull request, as its forge last said.

use std::collections::HashMap;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;

use super::Repository;
use crate::forge;
use crate::model::BranchRule;

/// How long a plan waits for the forge.
const PLAN_TIMEOUT: Duration = Duration::from_secs(2);

/// By branch.
#[derive(Default)]
pub struct BranchRules(Mutex<HashMap<String, Reading>>);

#[derive(Clone, Copy, Default)]
struct Reading {
    rule: Option<BranchRule>,
    /// When the call began that gave the rule.
    read_at: Timestamp,
    /// When the first of the recent calls began that have had no answer.
    unanswered: Option<Timestamp>,
}

impl Repository {
    /// How old a rule may be that nothing is about to rely on.
    pub const RULE_LIFETIME: Duration = Duration::from_secs(60);

    /// The rule as it was at `since` or later.
    pub async fn rule(&self, branch: &str, since: Timestamp) -> forge::Result<BranchRule> {
        let Some(reviews) = self.forge.reviews() else { return Ok(BranchRule::NONE) };
        let known = self.reading(branch);
        if let Some(rule) = known.rule.filter(|_| known.read_at >= since) {
            return Ok(rule);
        }
        let (read_at, remember) =
            (Timestamp::now(), |reading| self.rules.0.lock().insert(branch.to_owned(), reading));
        let earlier = known.unanswered.filter(|it| *it + Self::RULE_LIFETIME > read_at);
        remember(Reading { unanswered: earlier.or(Some(read_at)), ..known });
        let rule = reviews.rule(branch).await?;
        remember(Reading { rule: Some(rule), read_at, unanswered: None });
        Ok(rule)
    }

    pub fn last_rule(&self, branch: &str) -> Option<BranchRule> {
        self.reading(branch).rule
    }

    /// A plan goes by the last word of a forge that is away. The worker asks before any push.
    pub(super) async fn rule_for_plan(&self, branch: &str) -> Option<BranchRule> {
        let now = Timestamp::now();
        let is_away =
            |since: Timestamp| (since + PLAN_TIMEOUT..since + Self::RULE_LIFETIME).contains(&now);
        if !self.reading(branch).unanswered.is_some_and(is_away) {
            let lookup = self.rule(branch, now - self.poll.min(Self::RULE_LIFETIME));
            let _ = tokio::time::timeout(PLAN_TIMEOUT, lookup).await;
        }
        self.last_rule(branch)
    }

    fn reading(&self, branch: &str) -> Reading {
        self.rules.0.lock().get(branch).copied().unwrap_or_default()
    }
}
