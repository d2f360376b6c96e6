use super::*;

const INVALID: &str = r#"dry-run failed (Invalid): Cache.example.com "cart" is invalid: spec.size: Invalid value: 70: must be at most 50"#;

/// Flux has fetched a commit after the merge, and has run on it.
fn ran(patch: Value) -> Scene {
    Scene::of([git_repository(AFTER, json!({})), kustomization(AFTER, patch)])
}

fn sourced_from(commit: &str, patch: Value) -> Scene {
    Scene::of([git_repository(commit, patch), kustomization(BEFORE, json!({}))])
}

#[test]
fn a_commit_counts_as_fetched_with_any_that_follows_it() {
    sourced_from(BEFORE, json!({}))
        .waits("Flux to fetch commit 2222222 for Kustomization flux-system/claims");
    for commit in [MERGE, AFTER, STRANGE] {
        sourced_from(commit, json!({})).waits("to apply");
    }
    ran(json!({})).is_silent();
}

#[test]
fn every_form_of_revision_is_read() {
    for start in ["refs/heads/main@sha1:", "sha1:", "main/"] {
        let revision = json!({"status": {"artifact": {"revision": format!("{start}{AFTER}")}}});
        sourced_from(BEFORE, revision).waits("to apply");
    }
}

#[test]
fn a_suspension_outweighs_the_status_that_it_froze() {
    let suspend = json!({"spec": {"suspend": true}});
    ran(suspend.clone()).fails("suspended", "Kustomization flux-system/claims is suspended");
    assert_eq!(
        sourced_from(BEFORE, suspend.clone()).fails("suspended", "").resource,
        "GitRepository/claims"
    );
    sourced_from(AFTER, suspend).waits("to apply");
    ran(json!({}))
        .annotated("kustomize.toolkit.fluxcd.io/reconcile", "disabled")
        .fails("suspended", "leaves it alone");
}

#[test]
fn a_failing_source_matters_only_until_it_has_the_commit() {
    let failing =
        ready("False", "GitOperationFailed", "failed to checkout: authentication required");
    sourced_from(BEFORE, failing.clone()).quotes(
        "source-failing",
        "cannot be fetched",
        "authentication required",
    );
    sourced_from(AFTER, failing).waits("to apply");
}

#[test]
fn a_dependency_gets_some_time() {
    let waiting =
        || ran(ready("False", "DependencyNotReady", "dependency 'flux-system/xrds' is not ready"));
    waiting().waits("flux-system/xrds");
    waiting().much_later().fails("dependency", "flux-system/xrds");
}

#[test]
fn a_broken_file_is_named_without_the_folder_that_flux_built_in() {
    let message = "failed to decode Kubernetes YAML from /tmp/kustomization-123/claims/orders/db.yaml: MalformedYAMLError";
    let told = ran(ready("False", "BuildFailed", message))
        .fails("build-failing", "another file is at fault");
    assert!(
        !told.summary.contains("orders") && told.message.contains("claims/orders/db.yaml"),
        "{told:?}"
    );
    assert!(!told.message.contains("/tmp"), "{told:?}");

    let still_listed =
        "kustomize build failed: accumulating resources from 'cart.yaml': no such file";
    ran(ready("False", "BuildFailed", still_listed))
        .deleting()
        .fails("build-failing", "it fails at cart.yaml");
    let earlier = kustomization(BEFORE, ready("False", "BuildFailed", message));
    Scene::of([git_repository(AFTER, json!({})), earlier]).waits("to apply");
}

#[test]
fn who_acts_on_a_failed_dry_run_depends_on_whose_object_failed() {
    let failed = |object: &str, what: &str| {
        ran(ready("False", "ReconciliationFailed", &format!("{object} {what}")))
    };
    assert_eq!(
        failed("Cache/payments/cart", INVALID).fails("refused", "at most 50").who_acts,
        WhoActs::Requester
    );
    for other in ["Cache/payments/cart-2", "Cache/orders/cart", "WebCache/payments/cart"] {
        let told = failed(other, INVALID).quotes("blocked", "another object", other);
        assert_eq!(told.message.contains("at most"), other.contains("/payments/"), "{told:?}");
        assert!(told.who_acts == WhoActs::Platform && !told.summary.contains(other), "{told:?}");
    }
    let forbidden = r#"dry-run failed (Forbidden): User "flux" cannot patch resource "caches""#;
    assert_eq!(
        failed("Cache/payments/cart", forbidden).fails("refused", "cannot patch").who_acts,
        WhoActs::Platform
    );
}

#[test]
fn of_several_objects_errors_only_the_own_is_told() {
    let message = "delete failed, errors: Cache/ads/a delete failed: theirs;Cache/payments/cart delete failed: own; really;\nCache/ads/b delete failed: theirs;";
    let told =
        ran(ready("False", "PruneFailed", message)).deleting().fails("refused", "own; really");
    assert!(!format!("{told:?}").contains("ads"), "{told:?}");
}

#[test]
fn a_fault_stands_while_flux_tries_again() {
    let told = ran(ready("False", "BuildFailed", "broken")).quotes(
        "build-failing",
        "cannot build",
        "broken",
    );
    let retrying = || ran(ready("Unknown", "Progressing", "Reconciliation in progress"));
    retrying().waits("to apply");
    assert_eq!(
        Scene { last_diagnosis: Some(told.clone()), ..retrying() }
            .fails("build-failing", "cannot build"),
        told
    );
}

#[test]
fn a_failed_health_check_holds_nothing_back() {
    ran(ready(
        "False",
        "HealthCheckFailed",
        "timeout waiting for: [Cache/payments/cart status: 'InProgress']",
    ))
    .is_silent();
}

#[test]
fn what_renames_or_rewrites_the_object_is_named() {
    let set = |spec: Value| ran(with(no_inventory(), json!({"spec": spec})));
    set(json!({"targetNamespace": "other"})).fails("rewritten", "targetNamespace");
    set(json!({"targetNamespace": "payments", "namePrefix": "prod-"}))
        .fails("rewritten", "namePrefix");
    set(json!({})).fails("not-covered", "ignores or renames it");
}

#[test]
fn each_way_to_keep_a_deleted_object_is_named() {
    ran(json!({"spec": {"prune": false}})).deleting().fails("prune-off", "spec.prune");
    ran(json!({}))
        .deleting()
        .annotated("kustomize.toolkit.fluxcd.io/prune", "disabled")
        .fails("prune-off", "prune: disabled");
    ran(no_inventory()).deleting().fails("prune-off", "deleted by hand");
    ran(json!({"spec": {"path": "claims/payments"}})).deleting().fails("folder-gone", ".gitkeep");
    let unlisted = ran(no_inventory()).file("claims/payments/kustomization.yaml", "resources: []");
    unlisted.deleting().fails("prune-off", "deleted by hand");
}

#[test]
fn a_usage_is_told_from_other_refusals() {
    let message = "delete failed, errors: Cache/payments/cart delete failed: admission webhook \
        denied the request: This resource is in-use by 1 usage(s), including the Usage keep";
    let told = ran(ready("False", "PruneFailed", message)).deleting().fails("in-use", "A Usage");
    assert_eq!((told.cause.as_str(), told.who_acts), ("deletion-blocked", WhoActs::Requester));
}
