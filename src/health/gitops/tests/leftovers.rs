use super::*;

/// The folder that the cache payments/cart has left, to which Flux has given its labels.
fn left(objects: impl IntoIterator<Item = Value>) -> Option<String> {
    let labels = json!({"kustomize.toolkit.fluxcd.io/name": "claims", "kustomize.toolkit.fluxcd.io/namespace": "flux-system"});
    let applier = Leftovers::applier_of(&json!({"metadata": {"labels": labels}}));
    let id = ResourceId::from_key("prod/cache.example.com/payments/cart").unwrap();
    Leftovers::of(&Scene::of(objects).gitops_objects(), URL).folder_of(&id, applier.as_ref())
}

#[test]
fn flux_has_left_behind_what_it_no_longer_lists_or_cannot_prune() {
    let after = |patch| left([git_repository(AFTER, json!({})), kustomization(AFTER, patch)]);
    let cannot_prune =
        |name| ready("False", "PruneFailed", &format!("Cache/payments/{name} delete failed"));
    assert_eq!(after(no_inventory()).as_deref(), Some("claims"));
    assert_eq!(after(cannot_prune("cart")).as_deref(), Some("claims"));

    // It may come by a way that we cannot render, or with the run that is under way.
    assert_eq!(after(json!({"spec": {"prune": false}})), None);
    assert_eq!(after(with(no_inventory(), ready("Unknown", "Progressing", ""))), None);
    assert_eq!(after(cannot_prune("other")), None);
    let elsewhere = git_repository(AFTER, json!({"spec": {"url": "https://example.org/a/b.git"}}));
    assert_eq!(left([elsewhere, kustomization(AFTER, no_inventory())]), None);
}

#[test]
fn argo_cd_has_left_behind_what_it_marks_for_pruning() {
    let listing = |is_marked: bool| {
        let cart = with(entry("cart", "OutOfSync", ""), json!({"requiresPruning": is_marked}));
        left([application(json!({"status": {"resources": [cart]}}))])
    };
    assert_eq!((listing(true).as_deref(), listing(false)), (Some("claims"), None));
}
