//! What stands between a pull request and its merge, from the answer to `merge_state.graphql`.

use serde::Deserialize;
use serde_json::Value;

use super::rules::required_contexts;
use crate::forge::merge::{self, Checks};
use crate::model::{Merge, PullState, items};

const OTHER_RULE: &str = "a rule of the base branch blocks it, such as one that wants resolved \
                          conversations or signed commits, or limits who may merge";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MergeState {
    pub id: String,
    pub title: String,
    pub is_merge_queue_enabled: bool,
    pub is_in_merge_queue: bool,
    state: String,
    is_draft: bool,
    head_ref_oid: String,
    mergeable: String,
    merge_state_status: String,
    review_decision: Option<String>,
    // Any part of these three may be null, for want of a right to read it.
    base_ref: Value,
    timeline_items: Value,
    commits: Value,
}

impl MergeState {
    /// The answer to a merge of `head`, unless it is time to merge or to join the queue.
    pub fn obstacle(&self, head: &str) -> Option<Merge> {
        let state = match self.state.as_str() {
            "MERGED" => PullState::Merged { commit: None },
            "CLOSED" => PullState::Closed,
            _ => PullState::Open { head: self.head_ref_oid.clone(), base: String::new() },
        };
        if let Some(answer) = merge::moved_on(&state, head) {
            return Some(answer);
        }
        let has_queue = self.is_merge_queue_enabled;
        match (self.mergeable.as_str(), self.merge_state_status.as_str()) {
            _ if self.is_in_merge_queue => Some(Merge::Queued),
            _ if self.is_draft => Some(Merge::Refused(merge::DRAFT.to_owned())),
            ("CONFLICTING", _) | (_, "DIRTY") => Some(Merge::Busy(merge::CONFLICT.to_owned())),
            ("UNKNOWN", _) | (_, "UNKNOWN") => Some(Merge::Busy(merge::UNDECIDED.to_owned())),
            (_, "CLEAN" | "UNSTABLE" | "HAS_HOOKS") => self.removed_from_queue(),
            (_, status) => self.removed_from_queue().or_else(|| {
                let (checks, review) = (self.checks(), self.review_decision.as_deref());
                // A new push can undo approvals and restarts checks, so it waits for the people.
                Some(match () {
                    () if !checks.failed.is_empty() => checks.failure(),
                    () if review == Some("REVIEW_REQUIRED") => {
                        Merge::Refused(merge::LACKS_APPROVALS.to_owned())
                    }
                    () if review == Some("CHANGES_REQUESTED") => {
                        Merge::Refused(merge::CHANGES_REQUESTED.to_owned())
                    }
                    () if status == "BEHIND" && !has_queue => Merge::Behind,
                    () if !checks.unfinished.is_empty() => checks.waiting(),
                    // Nobody gets past the rules by joining the queue, so GitHub may decide.
                    () if has_queue => return None,
                    () => Merge::Refused(OTHER_RULE.to_owned()),
                })
            }),
        }
    }

    /// The body of our commit's message.
    pub fn trailers(&self) -> &str {
        self.commit()["messageBody"].as_str().unwrap_or_default()
    }

    fn commit(&self) -> &Value {
        &self.commits["nodes"][0]["commit"]
    }

    /// Each new head of ours is a forced push, so a removal with none after it was of this head.
    fn removed_from_queue(&self) -> Option<Merge> {
        let last = &self.timeline_items["nodes"][0];
        (self.is_merge_queue_enabled && last["__typename"] == "RemovedFromMergeQueueEvent")
            .then(|| merge::removed_from_queue(last["reason"].as_str()))
    }

    fn checks(&self) -> Checks {
        // A required check that has not begun shows only in the branch's protection or rulesets.
        let mut expected: Vec<_> = required_contexts(&self.base_ref).collect();

        let mut checks = Checks::default();
        for check in items(&self.commit()["statusCheckRollup"]["contexts"]["nodes"]) {
            let Some(name) = check["name"].as_str().or(check["context"].as_str()) else { continue };
            expected.retain(|it| *it != name);
            match check["conclusion"].as_str().or(check["state"].as_str()) {
                _ if check["isRequired"] != true => {}
                Some("SUCCESS" | "NEUTRAL" | "SKIPPED") => {}
                None | Some("PENDING" | "EXPECTED") => checks.unfinished.push(name.to_owned()),
                Some(_) => checks.failed.push(name.to_owned()),
            }
        }
        checks.unfinished.extend(expected.into_iter().map(str::to_owned));
        checks
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Of a blocked pull request, for a token that may read neither checks nor rules.
    fn obstacle(changes: Value) -> Option<Merge> {
        let mut answer = json!({
            "id": "1", "title": "", "state": "OPEN", "isDraft": false, "headRefOid": "abc",
            "mergeable": "MERGEABLE", "mergeStateStatus": "BLOCKED",
            "isMergeQueueEnabled": false, "isInMergeQueue": false,
            "baseRef": null, "timelineItems": {"nodes": [null]}, "commits": {"nodes": null},
        });
        json_patch::merge(&mut answer, &changes);
        MergeState::deserialize(answer).unwrap().obstacle("abc")
    }

    #[test]
    fn a_block_with_no_known_cause_is_never_bypassed() {
        assert_eq!(obstacle(json!({})), Some(Merge::Refused(OTHER_RULE.into())));
        assert_eq!(obstacle(json!({"isMergeQueueEnabled": true})), None);
    }

    #[test]
    fn people_are_waited_for_before_a_new_push() {
        let behind =
            |review| obstacle(json!({"mergeStateStatus": "BEHIND", "reviewDecision": review}));
        assert_eq!(behind("APPROVED"), Some(Merge::Behind));
        assert_eq!(
            behind("CHANGES_REQUESTED"),
            Some(Merge::Refused(merge::CHANGES_REQUESTED.into()))
        );
    }

    #[test]
    fn a_check_that_only_the_branchs_protection_names_is_waited_for() {
        let base = json!({"refUpdateRule": {"requiredStatusCheckContexts": ["lint"]}});
        let expected = Merge::Checking("required checks have not finished: lint".into());
        assert_eq!(obstacle(json!({"baseRef": base})), Some(expected));
    }
}
