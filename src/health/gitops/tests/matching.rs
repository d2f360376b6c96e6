use super::*;

const FETCH: &str = "to fetch commit 2222222";
const ANY: &str = "an Application or Kustomization that applies claims/payments/cart.yaml";

fn flux_at(path: &str) -> Scene {
    let patch = with(no_inventory(), json!({"spec": {"path": path}}));
    Scene::of([git_repository(BEFORE, json!({})), kustomization(BEFORE, patch)])
}

#[test]
fn a_repository_is_known_in_every_spelling() {
    for url in [
        "https://git.example.com/platform/claims",
        "https://bot:secret@GIT.example.com:8443/Platform/Claims.git/",
        "ssh://git@git.example.com:2222/platform/claims.git",
        "git@git.example.com:platform/claims.git",
    ] {
        let patch = json!({"spec": {"source": {"repoURL": url}}, "status": {"sync": {"revision": STRANGE}}});
        Scene::of([application(patch)]).fails("not-covered", "has the commit, but not cache");
    }
    Scene::of([sourced(json!({"repoURL": "https://git.example.com/platform/apps.git"}))])
        .waits(ANY);
}

#[test]
fn another_address_counts_once_a_commit_of_ours_shows_there() {
    let at = |url: &str, revision: Option<&str>| {
        let patch = json!({"spec": {"source": {"repoURL": url}}, "status": {"sync": {"revision": revision}}});
        Scene::of([application(patch)]).much_later()
    };
    let (inner, longer) =
        ("http://gitea.svc:3000/platform/claims", "git@ssh.example.com:v3/platform/claims");
    at(inner, Some(BEFORE)).waits(FETCH);
    at(longer, Some(BEFORE)).waits(FETCH);
    at(inner, None).waits(FETCH);
    at(inner, Some(STRANGE)).is_silent();
    at(longer, None).is_silent();
}

#[test]
fn that_nothing_covers_a_file_is_a_fault_only_after_a_while() {
    let other = || Scene::of([sourced(json!({"path": "claims/pay"}))]);
    other().waits(ANY);
    other().much_later().fails("not-covered", "No Application or Kustomization");
    Scene { is_whole: false, ..other().much_later() }.is_silent();
}

#[test]
fn argo_cd_reads_subfolders_only_when_told_to() {
    let flat = || Scene::of([sourced(json!({"directory": null}))]);
    flat().waits("without directory.recurse");
    flat().much_later().fails("not-covered", "without directory.recurse");
    Scene::of([sourced(json!({"directory": null, "path": "./claims/payments/"}))]).waits(FETCH);
}

#[test]
fn include_and_exclude_are_globs_whose_star_crosses_folders() {
    let filtered =
        |settings: Value| Scene::of([sourced(json!({"directory": settings}))]).much_later();
    filtered(json!({"include": "{*.yml,*.yaml}"})).waits(FETCH);
    filtered(json!({"exclude": "orders/*"})).waits(FETCH);
    filtered(json!({"include": "*.json"})).fails("not-covered", "leaves it out");
    filtered(json!({"exclude": "*cart.yaml"})).fails("not-covered", "leaves it out");
    filtered(json!({"include": "[a-o]*"})).is_silent();
}

#[test]
fn a_kustomization_applies_only_what_it_lists() {
    let own = "claims/payments/kustomization.yaml";
    let detected = || Scene::of([sourced(json!({"directory": null, "path": "claims/payments"}))]);
    for scene in [|| flux_at("claims"), || flux_at("claims/payments"), detected] {
        scene().file(own, "resources: [./cart.yaml]").waits(FETCH);
        scene().file(own, "\u{feff}resources:\r\n  - cart.yaml\r\n").waits(FETCH);
        scene().file(own, "resources: [other.yaml]").fails("not-covered", "does not list it");
        scene().file(own, "resources: [").much_later().is_silent();
    }
    // Setting `directory` turns Kustomize off.
    Scene::of([application(json!({}))])
        .file("claims/kustomization.yaml", "resources: []")
        .waits(FETCH);
}

#[test]
fn an_overlay_is_followed_to_our_folder() {
    let overlaid = |path, overlay| {
        flux_at(path)
            .file("clusters/prod/claims/kustomization.yaml", overlay)
            .file(
                "claims/payments/kustomization.yaml",
                "resources: [cart.yaml, ../../clusters/prod/claims]",
            )
            .much_later()
    };
    for path in ["clusters/prod/claims", "./clusters/prod"] {
        overlaid(path, "resources: [../../../claims/payments]").waits(FETCH);
        overlaid(path, "resources: [../../../claims/orders]")
            .fails("not-covered", "No Application");
        overlaid(path, "resources: ['https://git.example.com/platform/claims//claims']")
            .is_silent();
    }
}

#[test]
fn a_root_that_lists_other_things_leaves_time_for_a_generated_application() {
    let mut scene = flux_at("./").file("kustomization.yaml", "resources: [flux-system]");
    scene.waits(ANY);
    scene.objects.push(application(json!({})));
    scene.waits("Argo CD to fetch");
}

#[test]
fn what_we_cannot_follow_is_not_called_uncovered() {
    let hydrated = json!({"source": null, "sourceHydrator": {"drySource": {"repoURL": URL, "path": "claims"}}});
    let artifact = json!({"spec": {"sourceRef": {"kind": "OCIRepository"}}});
    let origin = json!({"status": {"lastAppliedOriginRevision": format!("main@sha1:{BEFORE}")}});
    for object in [
        sourced(json!({"directory": null, "path": "tools", "plugin": {"name": "render"}})),
        application(json!({"spec": hydrated})),
        application(json!({"spec": {"destination": {"server": "https://other.example.com"}}})),
        kustomization(BEFORE, artifact.clone()),
        kustomization(BEFORE, with(with(no_inventory(), artifact.clone()), origin)),
    ] {
        Scene::of([object]).much_later().is_silent();
    }
    Scene::of([kustomization(BEFORE, with(no_inventory(), artifact))]).waits(ANY);
}

#[test]
fn another_branch_or_a_pin_is_named_unless_it_has_the_commit() {
    Scene::of([sourced(json!({"targetRevision": "release"}))])
        .fails("other-revision", "follows release, not main");
    Scene::of([sourced(json!({"targetRevision": "refs/heads/main"}))]).waits(FETCH);
    Scene::of([sourced(json!({"targetRevision": "HEAD"}))]).waits(FETCH);
    let ahead = json!({"status": {"sync": {"revision": STRANGE}}});
    Scene::of([with(sourced(json!({"targetRevision": "HEAD"})), ahead)]).much_later().is_silent();

    let pinned = |commit, reference: Value| {
        Scene::of([
            git_repository(commit, json!({"spec": {"ref": reference}})),
            kustomization(BEFORE, json!({})),
        ])
    };
    pinned(BEFORE, json!({"commit": BEFORE})).fails("other-revision", BEFORE);
    pinned(STRANGE, json!({"tag": "v1"})).fails("other-revision", "follows v1");
    pinned(BEFORE, Value::Null).fails("other-revision", "follows master");
    pinned(AFTER, json!({"tag": "v2"})).waits("to apply");
}

#[test]
fn the_route_that_will_bring_it_is_the_one_told_of() {
    let manual = application(json!({"spec": {"syncPolicy": null}}));
    let staging = sourced(json!({"targetRevision": "staging"}));
    Scene::of([staging.clone(), manual.clone(), application(json!({}))]).waits(FETCH);
    Scene::of([staging, manual]).fails("suspended", "auto-sync off");
}

#[test]
fn only_the_route_that_has_an_object_can_delete_it() {
    let keeping = kustomization(BEFORE, json!({"spec": {"prune": false}}));
    Scene::of([application(json!({})), git_repository(BEFORE, json!({})), keeping])
        .deleting()
        .fails("prune-off", "Kustomization flux-system/claims");
}
