//! The stand-in's answers to the GraphQL operations. `Description` checks that each is what
//! GitHub's schema gives for the query that was sent.

use serde_json::{Value, json};

use crate::forges::site::{CHECK, Check, Rule, STATUS, State, required_approvals};
use crate::forges::stand_in::backend::Hold;
use crate::forges::stand_in::{Backend, Moment};
use crate::support::app::text;

pub fn answer(backend: &mut Backend, request: &Value) -> Value {
    let (query, variables) = (text(&request["query"]), &request["variables"]);
    if query.starts_with("query Rule") {
        return json!({"data": {"repository": {"ref": rules(backend)}}});
    }
    if query.starts_with("query Reviews") {
        let pull = reviews(backend, variables["number"].as_u64().unwrap());
        return json!({"data": {"repository": {"pullRequest": pull}}});
    }
    if let Some(number) = variables["number"].as_u64() {
        let pull = merge_state(backend, number);
        backend.pull_mut(number).is_unchecked = false;
        return json!({"data": {"repository": {"pullRequest": pull}}});
    }
    // `PR_NUMBER`, or `PRR_NUMBER_REVIEWER`
    let id: Vec<u64> =
        text(&variables["id"]).split('_').skip(1).map(|it| it.parse().unwrap()).collect();
    let number = id[0];
    let is_queued = backend.queue.contains(&number);
    let field = query.lines().nth(1).unwrap().trim().split('(').next().unwrap();
    let refusal = match field {
        "disablePullRequestAutoMerge" => {
            backend.pull_mut(number).auto_merge = false;
            None
        }
        "dismissPullRequestReview" if backend.may_dismiss => {
            backend.update(number).approvals.retain(|it| it.reviewer != id[1]);
            None
        }
        "dismissPullRequestReview" => Some("Resource not accessible by integration"),
        "dequeuePullRequest" if is_queued => {
            backend.dequeue(number, Moment::Withdrawn);
            None
        }
        "dequeuePullRequest" => Some("Pull request is not in the merge queue"),
        _ if variables["head"] != backend.pull(number).head.to_string() => {
            Some("Head branch was modified")
        }
        _ if !backend.holds(number).is_empty() => Some("Pull request is not mergeable"),
        _ => {
            backend.enqueue(number);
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

fn required_checks(backend: &Backend) -> Option<Value> {
    let checks = [(Rule::Check, CHECK), (Rule::Status, STATUS)].into_iter();
    let checks: Vec<_> =
        checks.filter(|it| backend.has(it.0)).map(|it| json!({"context": it.1})).collect();
    (!checks.is_empty()).then(|| {
        json!({"parameters": {"__typename": "RequiredStatusChecksParameters", "requiredStatusChecks": checks}})
    })
}

fn rules(backend: &Backend) -> Value {
    let reviews = json!({"parameters": {
        "__typename": "PullRequestParameters", "requireCodeOwnerReview": false,
        "requiredApprovingReviewCount": required_approvals(&backend.rules),
    }});
    let shown = required_checks(backend)
        .into_iter()
        .chain([reviews])
        .filter(|_| !backend.has(Rule::Hidden));
    json!({"branchProtectionRule": null, "refUpdateRule": null, "rules": {"nodes": Vec::from_iter(shown)}})
}

fn reviews(backend: &Backend, number: u64) -> Value {
    let pull = backend.pull(number);
    let reviews = pull.approvals.iter().map(|it| {
        json!({
            "id": format!("PRR_{number}_{}", it.reviewer), "state": "APPROVED", "commit": {"oid": it.commit.to_string()},
            "author": {"__typename": "User", "databaseId": it.reviewer},
        })
    });
    json!({
        "id": format!("PR_{number}"), "autoMergeRequest": pull.auto_merge.then(|| json!({"mergeMethod": "MERGE"})),
        "latestOpinionatedReviews": {"nodes": Vec::from_iter(reviews)},
    })
}

fn merge_state(backend: &Backend, number: u64) -> Value {
    let pull = backend.pull(number);
    let (state, holds) = match pull.state {
        State::Open => ("OPEN", backend.holds(number)),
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
    let review = if backend.is_approved(number) { "APPROVED" } else { "REVIEW_REQUIRED" };
    let ruleset = required_checks(backend);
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
    checks.extend(backend.checks.get(&pull.head).map(|check| {
        let conclusion = match check {
            Check::Running => None,
            Check::Failed => Some("FAILURE"),
            Check::Passed => Some("SUCCESS"),
        };
        json!({"__typename": "CheckRun", "name": CHECK, "conclusion": conclusion, "isRequired": backend.has(Rule::Check)})
    }));
    checks.extend(backend.statuses.get(&pull.head).map(|state| {
        json!({"__typename": "StatusContext", "context": STATUS, "state": state.to_uppercase(), "isRequired": backend.has(Rule::Status)})
    }));
    let commit = backend.repository.find_commit(pull.head).unwrap();
    let message_body = commit.message().unwrap().split_once("\n\n").unwrap_or_default().1;
    json!({
        "id": format!("PR_{number}"), "title": pull.title, "state": state, "isDraft": pull.is_draft,
        "headRefOid": pull.head.to_string(), "mergeable": mergeable, "mergeStateStatus": status,
        "reviewDecision": (required_approvals(&backend.rules) > 0).then_some(review),
        "isMergeQueueEnabled": backend.has(Rule::Queue), "isInMergeQueue": backend.queue.contains(&number),
        "baseRef": {"refUpdateRule": null, "rules": {"nodes": Vec::from_iter(ruleset)}},
        "timelineItems": {"nodes": Vec::from_iter(last_event)},
        "commits": {"nodes": [{"commit": {
            "messageBody": message_body, "statusCheckRollup": {"contexts": {"nodes": checks}},
        }}]},
    })
}
