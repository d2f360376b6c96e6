//! `claimdesk doctor` on each forge. With faults put into the real Gitea, it is tested in `deploy`.

use super::site::{Kind, Rule, STATUS};
use super::stage::Stage;
use crate::deploy::doctor::Report;

#[tokio::test(flavor = "multi_thread")]
async fn a_sound_repository_passes_and_nothing_is_left_in_it() {
    for kind in [Kind::Github, Kind::Gitlab] {
        let Some(stage) = Stage::new(kind).await else { return };
        let report = Report::on(&stage.config("")).await;
        for words in ["fetched main", "for a push", "may open pull requests"] {
            report.expect("repositories.claims", "ok", words);
        }
        assert_eq!(report.keys_with("fault"), [""; 0]);
        assert_eq!(stage.states().await, []);
        assert_eq!(stage.site.repo().branches(), ["main"]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn it_says_what_the_branchs_rule_means_and_how_to_require_the_status() {
    for kind in [Kind::Gitea, Kind::Github, Kind::Gitlab] {
        let Some(stage) = Stage::new(kind).await else { continue };
        for (rules, grade, words) in [
            (&[][..], "warning", "requires neither a review"),
            (&[Rule::Approval], "warning", "requires one review but not claimdesk/approval"),
            (&[Rule::TwoApprovals], "warning", "requires 2 reviews"),
            (&[Rule::Approval, Rule::Status], "ok", "main requires claimdesk/approval"),
            (&[Rule::Hidden], "warning", "cannot tell whether main requires a review"),
        ] {
            if kind == Kind::Gitea && rules.contains(&Rule::Hidden) {
                continue;
            }
            stage.site.require(rules).await;
            let remedy = Report::on(&stage.config(""))
                .await
                .expect("repositories.claims", grade, words)
                .to_owned();
            assert_eq!(remedy.contains(STATUS), grade == "warning", "{remedy}");
        }
    }
}
