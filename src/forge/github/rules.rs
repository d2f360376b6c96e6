//! What a branch's protection and rulesets require.

use serde_json::Value;

use crate::model::{BranchRule, CommitStatus, items};

/// From the answer to `rule.graphql`. `is_protected` is about the rule that is older than rulesets.
pub fn rule_of(branch: &Value, is_protected: bool) -> BranchRule {
    let rules: Vec<_> = rules(branch).collect();
    let count = |rule: &&Value| rule["requiredApprovingReviewCount"].as_u64().unwrap_or_default();
    let wants_owner = |rule: &&Value| {
        rule["requiresCodeOwnerReviews"] == true || rule["requireCodeOwnerReview"] == true
    };
    // Whatever the count, one person can be the code owner who has to approve.
    let reviews =
        if rules.iter().any(wants_owner) { Some(1) } else { rules.iter().map(count).max() };
    let is_hidden = branch["rules"].is_null()
        || (is_protected && protections(branch).iter().all(|it| it.is_null()));
    BranchRule {
        reviews: reviews.filter(|_| !is_hidden).and_then(|it| it.try_into().ok()),
        requires_status: required_contexts(branch).any(|it| it == CommitStatus::NAME),
    }
}

/// The names of the checks that have to pass.
pub fn required_contexts(branch: &Value) -> impl Iterator<Item = &str> {
    let contexts = rules(branch).flat_map(|rule| {
        let listed = items(&rule["requiredStatusChecks"]).map(|it| &it["context"]);
        items(&rule["requiredStatusCheckContexts"]).chain(listed)
    });
    contexts.filter_map(Value::as_str)
}

fn protections(branch: &Value) -> [&Value; 2] {
    [&branch["branchProtectionRule"], &branch["refUpdateRule"]]
}

fn rules(branch: &Value) -> impl Iterator<Item = &Value> {
    let rulesets = items(&branch["rules"]["nodes"]).map(|it| &it["parameters"]);
    protections(branch).into_iter().chain(rulesets)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn protections_and_rulesets_are_read_together_and_what_is_hidden_is_unknown() {
        let ruleset =
            |parameters| json!({"nodes": [{"parameters": parameters}, {"parameters": null}]});
        let none = || json!({"nodes": []});
        let ours = CommitStatus::NAME;
        for (branch, is_protected, reviews, requires_status) in [
            (json!({"rules": none()}), false, Some(0), false),
            (json!({"rules": none()}), true, None, false),
            (json!({"refUpdateRule": {"requiredApprovingReviewCount": 2}}), true, None, false),
            (Value::Null, false, None, false),
            (
                json!({"rules": ruleset(json!({"requiredApprovingReviewCount": 1}))}),
                false,
                Some(1),
                false,
            ),
            (
                json!({"rules": ruleset(json!({"requiredApprovingReviewCount": 2, "requireCodeOwnerReview": true}))}),
                false,
                Some(1),
                false,
            ),
            (
                json!({"rules": ruleset(json!({"requiredStatusChecks": [{"context": ours}]})), "refUpdateRule": {"requiredApprovingReviewCount": 2}}),
                true,
                Some(2),
                true,
            ),
            // An administrator is shown only what binds them, and the whole rule beside it.
            (
                json!({"rules": none(), "refUpdateRule": {}, "branchProtectionRule": {"requiredApprovingReviewCount": 1, "requiredStatusCheckContexts": ["lint"]}}),
                true,
                Some(1),
                false,
            ),
        ] {
            assert_eq!(
                rule_of(&branch, is_protected),
                BranchRule { reviews, requires_status },
                "{branch}"
            );
        }
    }
}
