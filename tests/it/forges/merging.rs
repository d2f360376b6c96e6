//! Merging, by each method and under each of the forge's rules.

use serde_json::json;

use super::site::{CHECK, Check, Kind, Person, Rule, State};
use super::stage::{Stage, number, until_waiting_for};
use crate::support::app::{cache, text, with};

on_forges!([gitea: Gitea, github: Github, gitlab: Gitlab] [
    we_merge_by_each_method,
    a_persons_merge_by_each_method_is_tracked,
    we_wait_for_checks_and_approvals_and_say_so,
    a_branch_that_is_behind_is_pushed_afresh,
]);

async fn we_merge_by_each_method(stage: &Stage) {
    let repo = stage.site.repo();
    for method in stage.kind.merge_methods() {
        let app = stage.serve(&format!("merge_method = '{method}'")).await;
        let name = method.replace('_', "-");
        let request =
            app.open(&with(cache("shop", &name), json!({"reason": "Closes #9\n/merge"}))).await;
        // With the base moved, no method can pass for another.
        repo.write("main", &[("notes.txt", method)]);
        let before = repo.tip("main").id();
        let done = app.until_phase(&app.approve(&request).await, "ready").await;

        let (tip, pull) = (repo.tip("main"), stage.pull(&request).await);
        assert_eq!(pull.state, State::Merged);
        assert_eq!(done["pullRequest"]["mergeCommit"], tip.id().to_string());
        assert_eq!(
            (tip.parent_id(0).unwrap(), tip.parent_count()),
            (before, if *method == "merge" { 2 } else { 1 })
        );
        let is_our_message = tip.message().unwrap().contains("\n\nClaimdesk-Request: ");
        assert!(is_our_message || matches!(*method, "merge" | "squash"), "{method}");
        assert!(repo.files("main").contains_key(text(&done["files"][0]["path"])));
        stage.until_only_main_is_left().await;
    }
    assert_eq!(repo.commits_saying("main", "#9").len(), 0);
}

async fn a_persons_merge_by_each_method_is_tracked(stage: &Stage) {
    let app = stage.serve("").await;
    for method in stage.kind.merge_methods() {
        let request = app.open(&cache("shop", &method.replace('_', "-"))).await;
        stage.site.merge(number(&request), method).await;
        let done = app.until_phase(&request, "ready").await;
        assert_eq!(
            done["pullRequest"]["mergeCommit"],
            stage.site.repo().tip("main").id().to_string()
        );
    }
}

async fn we_wait_for_checks_and_approvals_and_say_so(stage: &Stage) {
    let site = &stage.site;
    site.require(&[Rule::Check]).await;
    let app = stage.serve("").await;
    let request = app.approve(&app.open(&cache("shop", "cart")).await).await;
    let head = stage.pull(&request).await.head;
    let waits = async |words: &str, needs_person: bool| {
        let waiting = until_waiting_for(&app, &request, words).await;
        assert!(text(&waiting["message"]).ends_with(words), "{waiting}");
        assert_eq!(waiting["needsPerson"], needs_person, "{waiting}");
    };

    until_waiting_for(&app, &request, "required checks have not finished").await;
    site.report_check(&head, Check::Failed).await;
    waits(&format!("required checks have failed: {CHECK}"), true).await;
    site.report_check(&head, Check::Running).await;
    waits(&format!("required checks have not finished: {CHECK}"), false).await;

    site.require(&[Rule::Check, Rule::Approval]).await;
    site.report_check(&head, Check::Passed).await;
    waits("it lacks required approvals", true).await;

    site.require(&[Rule::Check, Rule::Approval, Rule::OwnerMerges]).await;
    site.approve(Person::Reviewer, number(&request)).await;
    let no_right =
        if stage.kind == Kind::Github { "to this branch." } else { "no right to merge it" };
    waits(no_right, true).await;
    assert_eq!(stage.states().await, [State::Open]);

    site.set_draft(number(&request), true).await;
    site.require(&[Rule::Check, Rule::Approval]).await;
    waits("it is marked as a draft", true).await;
    site.set_draft(number(&request), false).await;
    app.until_phase(&request, "ready").await;
}

async fn a_branch_that_is_behind_is_pushed_afresh(stage: &Stage) {
    let (app, repo) = (stage.serve("").await, stage.site.repo());
    let request = app.open(&cache("shop", "cart")).await;
    // Gitea takes a moment to count how far a branch is behind, and would merge meanwhile.
    stage.site.require(&[Rule::UpToDate, Rule::Approval]).await;
    repo.write("main", &[("notes.txt", "moved")]);
    let moved = repo.tip("main").id();
    until_waiting_for(&app, &app.approve(&request).await, "approvals").await;
    stage.site.approve(Person::Reviewer, number(&request)).await;
    let done = app.until_phase(&request, "ready").await;

    let ours = repo.commits_saying("main", "Claimdesk-Request");
    assert_eq!(ours.iter().map(|it| it.parent_id(0).unwrap()).collect::<Vec<_>>(), [moved]);
    assert_eq!(done["pullRequest"]["mergeCommit"], repo.tip("main").id().to_string());
    assert_eq!(stage.states().await, [State::Merged]);
}
