//! The cases of provider-helm and provider-kubernetes. Each product comes down to one ConfigMap.

use futures::FutureExt;
use serde_json::json;

use super::case::{Case, Reason, Script, script};
use super::cast::Act::{Apply, Namespace, Prune};

const RELEASE: &str = "site";
const OBJECT: &str = "setting";

/// The API server refuses it as a label's value.
const BAD_TIER: &str = "front end";
const BY_HELM: Reason =
    Reason { cause: "invalid-parameter", who_acts: "requester", part: "Release", words: BAD_TIER };
/// An Object's manifest is an embedded resource, whose metadata is checked before any provider sees it.
const BY_THE_SCHEMA: Reason = Reason { cause: "composition", part: "Setting", ..BY_HELM };

pub fn cases() -> Vec<Script> {
    vec![
        script("helm-healthy", |it| live_well(it, RELEASE).boxed_local()),
        script("helm-failed-install", |it| fail_a_create(it, RELEASE, BY_HELM).boxed_local()),
        script("helm-failed-upgrade", |it| fail_an_update(it, RELEASE, BY_HELM).boxed_local()),
        script("kubernetes-healthy", |it| live_well(it, OBJECT).boxed_local()),
        script("kubernetes-refused-create", |it| {
            fail_a_create(it, OBJECT, BY_THE_SCHEMA).boxed_local()
        }),
        script("kubernetes-refused-update", |it| {
            fail_an_update(it, OBJECT, BY_THE_SCHEMA).boxed_local()
        }),
        script("kubernetes-no-namespace", |it| lack_a_namespace(it).boxed_local()),
        script("kubernetes-immutable", |it| change_what_is_frozen(it).boxed_local()),
    ]
}

fn says(greeting: &str) -> [String; 1] {
    [format!("config map says {greeting}")]
}

async fn provision(case: &Case<'_>, kind: &str) {
    let create = case.create(kind, json!({"greeting": "hello"})).await;
    case.scene("creating", &[Apply], case.succeeds(&create, "ready", &says("hello"))).await;
}

async fn live_well(case: &Case<'_>, kind: &str) {
    provision(case, kind).await;
    let update = case.update(kind, json!({"greeting": "welcome"})).await;
    case.scene("updating", &[Apply], case.succeeds(&update, "ready", &says("welcome"))).await;
    let delete = case.delete(kind).await;
    case.scene("deleting", &[Prune], case.succeeds(&delete, "deleted", &[])).await;
    case.raised_no_alarm(&delete).await;
}

async fn fail_a_create(case: &Case<'_>, kind: &str, reason: Reason) {
    let create = case.create(kind, json!({"greeting": "hello", "tier": BAD_TIER})).await;
    case.scene("failing", &[Apply], keeps_failing(case, kind, &create, reason)).await;
    case.cloud_holds(&[]).await;
    let mend = case.update(kind, json!({"tier": "web"})).await;
    case.scene("mended", &[Apply], case.recovers(&mend, "ready", &says("hello"))).await;
}

async fn fail_an_update(case: &Case<'_>, kind: &str, reason: Reason) {
    provision(case, kind).await;
    let update = case.update(kind, json!({"greeting": "welcome", "tier": BAD_TIER})).await;
    case.scene("failing", &[Apply], keeps_failing(case, kind, &update, reason)).await;
    case.cloud_holds(&says("hello")).await;
    let mend = case.update(kind, json!({"tier": "web"})).await;
    case.scene("mended", &[Apply], case.recovers(&mend, "ready", &says("welcome"))).await;
}

/// provider-helm reports a failure once. After that it is `Synced`, and only `atProvider` tells.
async fn keeps_failing(case: &Case<'_>, kind: &str, request: &serde_json::Value, reason: Reason) {
    case.fails(request, &reason).await;
    if kind == RELEASE {
        let tree = case.resource_route(&case.change(kind, json!({})), "/tree");
        case.until("the release to fall silent", &tree, |tree| {
            let conditions = tree["root"]["children"][0]["conditions"].as_array();
            conditions
                .into_iter()
                .flatten()
                .any(|it| it["type"] == "Synced" && it["status"] == "True")
        })
        .await;
        case.fails(request, &reason).await;
    }
}

async fn lack_a_namespace(case: &Case<'_>) {
    let target = format!("{}-later", case.world.namespace);
    let create = case.create(OBJECT, json!({"greeting": "hello", "target": target})).await;
    let reason = Reason {
        cause: "not-found-dependency",
        who_acts: "platform",
        part: "Object",
        words: "not found",
    };
    case.scene("failing", &[Apply], case.fails(&create, &reason)).await;
    case.scene("mended", &[Namespace(target)], case.recovers(&create, "ready", &says("hello")))
        .await;
}

async fn change_what_is_frozen(case: &Case<'_>) {
    let create = case.create(OBJECT, json!({"greeting": "hello", "frozen": true})).await;
    case.scene("creating", &[Apply], case.succeeds(&create, "ready", &says("hello"))).await;
    let update = case.update(OBJECT, json!({"greeting": "welcome"})).await;
    let reason = Reason { cause: "immutable-field", part: "Object", words: "immutable", ..BY_HELM };
    case.scene("failing", &[Apply], case.fails(&update, &reason)).await;
    let revert = case.update(OBJECT, json!({"greeting": "hello"})).await;
    case.scene("mended", &[Apply], case.recovers(&revert, "ready", &says("hello"))).await;
}
