//! The stand-in's answers to the three GraphQL operations. `Description` checks that each is what
//! GitHub's schema gives for the query that was sent.

use serde_json::{Value, json};

use crate::forges::site::{CHECK, Check, Rule, State};
use crate::forges::stand_in::desk::Hold;
use crate::forges::stand_in::{Desk, Moment};
use crate::support::app::text;

pub fn answer(desk: &mut Desk, request: &Value) -> Value {
    let (query, variables) = (text(&request["query"]), &request["variables"]);
    if let Some(number) = variables["number"].as_u64() {
        let pull = standing(desk, number);
        desk.pull_mut(number).is_unchecked = false;
        return json!({"data": {"repository": {"pullRequest": pull}}});
    }
    let number = text(&variables["id"]).strip_prefix("PR_").unwrap().parse().unwrap();
    let is_queued = desk.queue.contains(&number);
    let field = if query.contains("enqueuePullRequest") {
        "enqueuePullRequest"
    } else {
        "dequeuePullRequest"
    };
    let refusal = match field {
        "dequeuePullRequest" if is_queued => {
            desk.dequeue(number, Moment::Withdrawn);
            None
        }
        "dequeuePullRequest" => Some("Pull request is not in the merge queue"),
        _ if variables["head"] != desk.pull(number).head.to_string() => {
            Some("Head branch was modified")
        }
        _ if !desk.holds(number).is_empty() => Some("Pull request is not mergeable"),
        _ => {
            desk.enqueue(number);
            None
        }
    };
    match refusal {
        None => json!({"data": {field: {"clientMutationId": null}}}),
        Some(why) => {
            json!({"data": {field: null}, "errors": [{"type": "UNPROCESSABLE", "message": why}]})
        }
    }
}

fn standing(desk: &Desk, number: u64) -> Value {
    let pull = desk.pull(number);
    let (state, holds) = match pull.state {
        State::Open => ("OPEN", desk.holds(number)),
        State::Closed => ("CLOSED", Vec::new()),
        State::Merged => ("MERGED", Vec::new()),
    };
    let (mergeable, status) = match holds[..] {
        _ if pull.is_unchecked || pull.state != State::Open => ("UNKNOWN", "UNKNOWN"),
        [Hold::Conflict, ..] => ("CONFLICTING", "DIRTY"),
        [.., Hold::Behind] => ("MERGEABLE", "BEHIND"),
        [_, ..] => ("MERGEABLE", "BLOCKED"),
        // For the optional check below.
        [] => ("MERGEABLE", "UNSTABLE"),
    };
    let review = if pull.is_approved { "APPROVED" } else { "REVIEW_REQUIRED" };
    let ruleset = desk.has(Rule::Check).then(|| {
        json!({"parameters": {"__typename": "RequiredStatusChecksParameters", "requiredStatusChecks": [{"context": CHECK}]}})
    });
    let last_event = pull.history.iter().rev().find_map(|moment| match moment {
        Moment::Queued => None,
        Moment::Pushed => Some(json!({"__typename": "HeadRefForcePushedEvent"})),
        Moment::ThrownOut => {
            Some(json!({"__typename": "RemovedFromMergeQueueEvent", "reason": "failed_checks"}))
        }
        Moment::Withdrawn => {
            Some(json!({"__typename": "RemovedFromMergeQueueEvent", "reason": "manual"}))
        }
    });
    let mut checks = vec![
        json!({"__typename": "StatusContext", "context": "optional", "state": "FAILURE", "isRequired": false}),
    ];
    checks.extend(desk.checks.get(&pull.head).map(|check| {
        let conclusion = match check {
            Check::Running => None,
            Check::Failed => Some("FAILURE"),
            Check::Passed => Some("SUCCESS"),
        };
        json!({"__typename": "CheckRun", "name": CHECK, "conclusion": conclusion, "isRequired": desk.has(Rule::Check)})
    }));
    let commit = desk.repository.find_commit(pull.head).unwrap();
    let message_body = commit.message().unwrap().split_once("\n\n").unwrap_or_default().1;
    json!({
        "id": format!("PR_{number}"), "title": pull.title, "state": state, "isDraft": pull.is_draft,
        "headRefOid": pull.head.to_string(), "mergeable": mergeable, "mergeStateStatus": status,
        "reviewDecision": desk.has(Rule::Approval).then_some(review),
        "isMergeQueueEnabled": desk.has(Rule::Queue), "isInMergeQueue": desk.queue.contains(&number),
        "baseRef": {"refUpdateRule": null, "rules": {"nodes": Vec::from_iter(ruleset)}},
        "timelineItems": {"nodes": Vec::from_iter(last_event)},
        "commits": {"nodes": [{"commit": {
            "messageBody": message_body, "statusCheckRollup": {"contexts": {"nodes": checks}},
        }}]},
    })
}
