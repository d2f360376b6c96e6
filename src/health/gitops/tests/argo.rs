use super::*;

const RENDER: &str = "Failed to load target state: failed to generate manifest for source 1 of 1: rpc error: code = FailedPrecondition desc = ";
const INVALID: &str =
    r#"Cache.example.com "cart" is invalid: spec.size: Invalid value: 70: must be at most 50"#;

/// It has compared a commit after the merge, and found the cache out of sync.
fn behind(patch: Value) -> Value {
    let sync = json!({"status": "OutOfSync", "revision": AFTER});
    with(
        application(
            json!({"status": {"sync": sync, "resources": [entry("cart", "OutOfSync", "")]}}),
        ),
        patch,
    )
}

fn operated(phase: &str, commit: &str, results: Value) -> Scene {
    let operation = json!({
        "phase": phase, "retryCount": 2, "syncResult": {"revision": commit, "resources": results},
        "message": "one or more synchronization tasks are not valid. Retrying attempt #2 at 3:04PM.",
    });
    Scene::of([behind(json!({"status": {"operationState": operation}}))])
}

#[test]
fn a_compared_commit_is_not_an_applied_one() {
    Scene::of([application(json!({}))])
        .waits("Argo CD to fetch commit 2222222 for Application argocd/claims");
    Scene::of([behind(json!({}))]).waits("to apply");
    operated("Succeeded", BEFORE, json!([])).waits("to apply");
}

#[test]
fn our_own_entry_decides_while_another_keeps_the_application_out_of_sync() {
    let resources = [entry("cart", "Synced", ""), entry("orders", "OutOfSync", "")];
    Scene::of([behind(json!({"status": {"resources": resources}}))]).is_silent();
}

#[test]
fn each_source_has_its_own_revision() {
    let chart = json!({"repoURL": URL, "chart": "claims", "targetRevision": "1.0.0"});
    let values = json!({"repoURL": URL, "ref": "values", "targetRevision": "main", "directory": {"recurse": true}});
    let sources = json!([chart, values, application(json!({}))["spec"]["source"]]);
    let at = |revisions: [&str; 3]| {
        let sync = json!({"revision": null, "revisions": revisions});
        Scene::of([behind(
            json!({"spec": {"source": null, "sources": sources}, "status": {"sync": sync}}),
        )])
    };
    at(["1.0.0", AFTER, BEFORE]).waits("to fetch");
    at(["1.0.0", BEFORE, AFTER]).waits("to apply");
}

#[test]
fn without_auto_sync_a_person_has_to_act() {
    for policy in [json!({"automated": null}), json!({"automated": {"enabled": false}})] {
        let manual = behind(json!({"spec": {"syncPolicy": policy}}));
        Scene::of([manual.clone()]).fails("suspended", "auto-sync off");
        Scene::of([with(manual, json!({"status": {"operationState": {"phase": "Running"}}}))])
            .waits("to apply");
    }
    let skipped =
        json!({"metadata": {"annotations": {"argocd.argoproj.io/skip-reconcile": "true"}}});
    Scene::of([application(skipped)]).fails("suspended", "skip-reconcile");
}

#[test]
fn an_unreachable_repository_is_told_without_its_password() {
    let message =
        format!("{RENDER}failed to list refs: Get \"https://bot:hunter2@git.example.com/x\": EOF");
    let told = Scene::of([application(erring("ComparisonError", &message))]).quotes(
        "source-failing",
        "cannot fetch",
        "EOF",
    );
    assert!(!format!("{told:?}").contains("hunter2"), "{told:?}");
}

#[test]
fn one_unreadable_file_blocks_everybody() {
    let error = erring(
        "ComparisonError",
        &format!("{RENDER}Failed to unmarshal \"notes.json\": invalid character"),
    );
    let at = |revision| {
        Scene::of([with(
            application(error.clone()),
            json!({"status": {"sync": {"revision": revision}}}),
        )])
    };
    for revision in [AFTER, "main"] {
        let told = at(revision).fails("build-failing", "another file is at fault");
        assert!(!told.summary.contains("notes") && told.message.contains("notes.json"), "{told:?}");
        assert_eq!(audience_of(&told), Audience::Platform);
        assert_eq!((told.cause.as_str(), told.who_acts), ("gitops-render", WhoActs::Platform));
    }
    at(BEFORE).waits("to fetch");
}

#[test]
fn a_warning_is_no_error_but_a_bad_spec_is() {
    Scene::of([behind(erring("SharedResourceWarning", "shared"))]).waits("to apply");
    Scene::of([application(erring("InvalidSpecError", "project claims does not exist"))]).quotes(
        "blocked",
        "cannot sync",
        "project claims",
    );
}

#[test]
fn who_acts_on_a_failed_sync_depends_on_whose_object_failed() {
    for phase in ["Failed", "Running"] {
        let own = operated(phase, AFTER, json!([entry("cart", "SyncFailed", INVALID)]))
            .fails("refused", "at most 50");
        assert_eq!(own.who_acts, WhoActs::Requester);
        let others = json!([entry("orders", "SyncFailed", "their secret")]);
        let other = operated(phase, AFTER, others).quotes(
            "blocked",
            "another object",
            "Cache/payments/orders fails: their secret",
        );
        assert_eq!(other.summary, "Application argocd/claims is stopped by another object.");
        assert_eq!(audience_of(&other), Audience::Namespace("payments"));
        assert_eq!(other.who_acts, WhoActs::Platform);
    }
    let barred = json!([entry(
        "cart",
        "SyncFailed",
        "resource example.com:Cache is not permitted in project claims"
    )]);
    assert_eq!(
        operated("Failed", AFTER, barred).fails("refused", "not permitted").who_acts,
        WhoActs::Platform
    );
    operated(
        "Failed",
        AFTER,
        json!([entry("cart", "Synced", ""), entry("orders", "SyncFailed", "")]),
    )
    .is_silent();
}

#[test]
fn a_retry_reads_the_same_as_the_one_before() {
    let told = operated("Running", AFTER, json!([])).quotes("blocked", "cannot sync", "not valid");
    assert_eq!(told.message, "one or more synchronization tasks are not valid");
    let patched = format!("error when patching \"/dev/shm/1234\": {INVALID}");
    let own = operated("Running", AFTER, json!([entry("cart", "SyncFailed", &patched)]));
    assert_eq!(own.fails("refused", "at most 50").message, INVALID);
}

#[test]
fn the_failure_of_an_earlier_commit_is_not_ours() {
    let results = json!([entry("cart", "SyncFailed", INVALID)]);
    operated("Running", BEFORE, results.clone()).waits("retrying an earlier commit");
    operated("Failed", BEFORE, results).waits("to apply");
}

#[test]
fn each_way_to_turn_pruning_off_is_named() {
    let deleting = |patch| Scene::of([behind(patch)]).deleting();
    deleting(json!({})).waits("to apply");
    let off = deleting(json!({"spec": {"syncPolicy": {"automated": {"prune": null}}}}))
        .fails("prune-off", "automated.prune");
    assert_eq!(off.cause, "deletion-blocked");
    let options = "argocd.argoproj.io/sync-options";
    deleting(json!({}))
        .annotated(options, "Validate=false, Prune=false")
        .fails("prune-off", "Prune=false");
    deleting(json!({})).annotated(options, "Prune=confirm").fails("prune-off", "Prune=confirm");
    deleting(erring(
        "SyncError",
        "Skipping sync attempt to [3]: auto-sync will wipe out all resources",
    ))
    .fails("prune-off", "allowEmpty");
    deleting(json!({"status": {"resources": []}})).fails("prune-off", "does not track it");
}

#[test]
fn a_folder_that_went_with_its_last_file_prunes_nothing() {
    let own_folder = json!({"spec": {"source": {"path": "claims/payments"}}});
    Scene::of([behind(own_folder.clone())]).deleting().fails("folder-gone", ".gitkeep");

    let generated = with(
        behind(own_folder),
        json!({"metadata": {"ownerReferences": [{"kind": "ApplicationSet"}]}}),
    );
    Scene::of([generated.clone()]).deleting().waits("the ApplicationSet to remove");
    Scene::of([generated]).deleting().much_later().fails("folder-gone", "claims/payments");
}

#[test]
fn a_missing_folder_is_no_fault_once_our_commit_has_made_it() {
    let error = erring("ComparisonError", &format!("{RENDER}claims: app path does not exist"));
    Scene::of([with(application(error), json!({"status": {"sync": {"revision": "main"}}}))])
        .waits("to fetch");
}
