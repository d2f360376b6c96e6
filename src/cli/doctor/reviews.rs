//! What a base branch's review rule means for requests.

use crate::forge::Kind;
use crate::model::{BranchRule, Check, CommitStatus};

const STATUS: &str = CommitStatus::NAME;

pub fn check(forge: Kind, base: &str, rule: BranchRule) -> Check {
    let held = "so a request that needs a person gets no pull request until somebody else has \
                approved it in Claimdesk";
    let message = match rule.reviews {
        _ if rule.requires_status => {
            return Check::ok(format!(
                "{base} requires {STATUS}, so pull requests open at once, and none merges on its \
                 requester's word"
            ));
        }
        Some(0) => format!(
            "{base} requires neither a review nor {STATUS}, so pull requests open at once, and a \
             requester who may merge there can merge their own"
        ),
        Some(1) => format!("{base} requires one review but not {STATUS}, {held}"),
        Some(reviews) => format!(
            "{base} requires {reviews} reviews but not {STATUS}, so pull requests open at once, \
             and the requester can be one of their reviewers"
        ),
        None => format!("cannot tell whether {base} requires a review, {held}"),
    };
    Check::warning(message, how_to_require(forge))
}

fn how_to_require(forge: Kind) -> String {
    match forge {
        Kind::Github => format!(
            "in the branch's ruleset or protection, add {STATUS} to the required status checks, \
             with Claimdesk's App as its source"
        ),
        Kind::Gitlab => format!(
            "under Settings > Merge requests, add an external status check named {STATUS}, and \
             turn on \"Status checks must succeed\"; both need Ultimate"
        ),
        Kind::Gitea | Kind::Builtin => format!(
            "in the branch's protection, turn on \"Enable Status Check\" with the pattern {STATUS}"
        ),
    }
}
