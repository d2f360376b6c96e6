//! Ordinary layouts in which taking a file for the object once did harm.

use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::programs::{Origin, Programs, differing_fields, items};
use super::site::{Files, after, fixture, holding, inventory, pairs, write_all};
use crate::servers::world::World;
use crate::support::app::{
    App, SIMULATED, cache, cache_manifest, deletion, each, faults, text, token, usual_access,
};
use crate::support::{BINARY, project};

const QUEUES: &str = "tests/fixtures/repositories/catalog";

/// Those of the fixture `kustomize` that nothing delivers.
const OVERLAYS: &[&str] = &[
    "apps/billing/overlays/prod",
    "apps/billing/overlays/staging",
    "apps/orders/overlays/dev",
    "apps/orders/overlays/prod",
    "apps/orders/overlays/staging",
];

async fn dev(files: &Files) -> App {
    holding(App::dev(), files).await
}

async fn dev_with_queues(files: &Files) -> App {
    holding(App::dev_with(&["--catalog", project(QUEUES).to_str().unwrap()]), files).await
}

fn update(product: &str, namespace: &str, name: &str, spec: Value) -> Value {
    json!({"action": "update", "product": product, "namespace": namespace, "name": name, "spec": spec})
}

async fn plan(app: &App, body: &Value) -> Value {
    app.post("admin", "/v1/plans", body).await.expect(200)
}

/// Takes a request to `ready`, and gives the repository as it is then.
async fn provision(app: &App, body: &Value) -> Files {
    app.provision(body).await;
    app.repo().files("main")
}

/// Each resource in Git as `kind namespace/name, path, delivery`.
async fn listed(app: &App) -> Vec<String> {
    let describe = |(id, git): (String, Value)| {
        format!("{id}, {}, {}", text(&git["path"]), git["delivery"].as_str().unwrap_or("nothing"))
    };
    inventory(app).await.into_iter().map(describe).collect()
}

/// All that the programs render differently, in each delivery and in these overlays.
fn difference(programs: &Programs, old: &Files, new: &Files, overlays: &[&str]) -> Vec<String> {
    let [old, new] = [old, new].map(|it| programs.render(it, overlays).unwrap());
    let mut found = Vec::new();
    for key in std::collections::BTreeSet::from_iter(old.keys().chain(new.keys())) {
        let (Origin::Delivery(origin) | Origin::Folder(origin), id) = key;
        let changes = match (old.get(key), new.get(key)) {
            (Some(old), Some(new)) => differing_fields(old, new),
            (Some(_), None) => vec!["goes".into()],
            (None, _) => vec!["comes".into()],
        };
        found.extend(changes.iter().map(|change| format!("{origin}, {id}, {change}")));
    }
    found
}

/// `files` with a piece of one replaced.
#[track_caller]
fn edited(files: &Files, path: &str, old: &str, new: &str) -> Files {
    assert!(files[path].contains(old));
    with_file(files, path, &files[path].replace(old, new))
}

fn with_file(files: &Files, path: &str, content: &str) -> Files {
    files.clone().into_iter().chain([(path.into(), content.into())]).collect()
}

/// The exit code and the output of `validate` on a folder with these files.
fn validate(files: &Files, catalog: Option<&str>) -> (i32, String) {
    let folder = TempDir::new().unwrap();
    write_all(&folder.path().join("repository"), files);
    let mut command = Command::new(BINARY);
    command.args(["validate", "repository"]).current_dir(&folder);
    if let Some(catalog) = catalog {
        command.arg("--catalog").arg(project(catalog));
    }
    let ended = command.output().unwrap();
    let said = String::from_utf8([ended.stdout, ended.stderr].concat()).unwrap();
    (ended.status.code().unwrap(), said)
}

#[tokio::test]
async fn grants_go_by_the_namespace_that_flux_gives() {
    let Some(programs) = Programs::find() else { return };
    let member = |id, namespace| {
        let grant =
            format!("groups = ['{id}']\nrights = ['request']\nnamespaces = ['{namespace}']");
        format!("{}[[grants]]\n{grant}\n", token(id, id))
    };
    let access = [usual_access(&["*"]), member("outsider", "default"), member("ads", "ads-prod")];
    let files = fixture("flux");
    let app = holding(App::serve(&format!("{SIMULATED}{}", access.concat())), &files).await;
    assert_eq!(
        listed(&app).await,
        [
            "postgresdatabase ads-prod/clicks, teams/ads/db.yaml, Kustomization flux-system/ads",
            "postgresdatabase risk/scores, teams/risk/db.yaml, Kustomization flux-system/risk",
            "postgresdatabase search-prod/index, teams/search/db.yaml, Kustomization flux-system/search-prod",
            "postgresdatabase search-staging/index, teams/search/db.yaml, Kustomization flux-system/search-staging",
            "valkeycache ads-prod/bids, teams/ads/cache.yaml, Kustomization flux-system/ads",
        ]
    );

    let delete = async |token, namespace| {
        app.post(token, "/v1/requests", &deletion("valkeycache", namespace, "bids")).await
    };
    delete("outsider", "default").await.expect_problem(404, "not_found");
    delete("outsider", "ads-prod").await.expect_problem(403, "forbidden");
    let request = delete("ads", "ads-prod").await.expect(202);
    app.until_phase(&app.approve(&request).await, "deleted").await;
    assert_eq!(
        difference(&programs, &files, &app.repo().files("main"), &[]),
        ["Kustomization flux-system/ads, ValkeyCache ads-prod/bids, goes"]
    );
}

#[tokio::test]
async fn a_create_for_staging_does_not_reach_production_through_their_shared_path() {
    let (files, policies) = (fixture("flux"), TempDir::new().unwrap());
    let deny = "{name: frozen, match: {namespaces: [search-prod]}, effect: deny, message: frozen}";
    std::fs::write(policies.path().join("frozen.yaml"), deny).unwrap();
    for placement in ["", "[[placements]]\npath = 'teams/search/{kind}-{name}.yaml'\n"] {
        let (policies, access) = (policies.path(), usual_access(&["*"]));
        let config = format!("policies = [{policies:?}]\n{SIMULATED}{placement}{access}");
        let app = holding(App::serve(&config), &files).await;
        let body = cache("search-staging", "hits");
        let refusal = app.post("developer", "/v1/requests", &body).await;
        let problem = refusal.expect_problem(409, "affects_others");
        assert!(text(&problem["detail"]).contains("search-prod/hits"), "{problem:#}");
    }
}

#[tokio::test]
async fn a_change_beside_variables_adds_one_line_and_leaves_no_drift() {
    let Some(programs) = Programs::find() else { return };
    let files = fixture("flux");
    let app = dev(&files).await;
    let body = update("postgres", "risk", "scores", json!({"storageGB": 50}));
    let change = &plan(&app, &body).await["changes"][0];
    assert_eq!(change["delivery"], "Kustomization flux-system/risk");
    assert_eq!(change["fields"], json!([{"field": "spec.storageGB", "before": null, "after": 50}]));

    let merged = provision(&app, &body).await;
    let last = "  size: ${db_size}\n";
    let longer = format!("{last}  storageGB: 50\n");
    assert_eq!(merged, edited(&files, "teams/risk/db.yaml", last, &longer));
    assert_eq!(
        difference(&programs, &files, &merged, &[]),
        [
            "Kustomization flux-system/risk, PostgresDatabase risk/scores, spec.storageGB: null -> 50"
        ]
    );
    let resource = app.get("admin", "/v1/resources/postgres/risk/scores").await.expect(200);
    assert_eq!(resource["manifest"]["spec"]["size"], "large");
    assert_eq!(resource["drift"]["state"], "in_sync", "{resource:#}");
}

#[tokio::test]
async fn substitution_stays_on_and_leaves_a_callers_own_text_alone() {
    let Some(programs) = Programs::find() else { return };
    let files = fixture("flux-substitution-turned-off");
    let app = dev_with_queues(&files).await;
    let resized = provision(&app, &update("queue", "shop", "a", json!({"size": 2}))).await;
    assert_eq!(resized, edited(&files, "queues/a.yaml", "size: 1", "size: 2"));

    let note = json!({"note": "${x} in ${region}"});
    let noted = provision(&app, &update("queue", "shop", "a", note)).await;
    assert_eq!(
        difference(&programs, &resized, &noted, &[]),
        [
            r#"Kustomization flux-system/queues, Queue shop/a, spec.note: null -> "${x} in ${region}""#
        ]
    );
}

#[tokio::test]
async fn a_change_to_dev_patches_its_overlay_and_spares_the_base() {
    let Some(programs) = Programs::find() else { return };
    let files = fixture("kustomize");
    let app = dev(&files).await;
    let body = update("postgres", "billing", "ledger", json!({"highAvailability": false}));
    let plan = app.post("agent", "/v1/plans", &body).await.expect(200);
    let paths = each(&plan["files"], "path");
    assert!(paths.iter().all(|it| it.starts_with("apps/billing/overlays/dev/")), "{paths:?}");

    let merged = provision(&app, &body).await;
    assert_eq!(merged, after(&plan, &files));
    assert_eq!(
        difference(&programs, &files, &merged, OVERLAYS),
        [
            "Kustomization flux-system/billing, PostgresDatabase billing/ledger, spec.highAvailability: null -> false"
        ]
    );
}

#[tokio::test]
async fn each_overlay_of_a_base_is_listed() {
    let Some(_) = Programs::find() else { return };
    assert_eq!(
        listed(&dev(&fixture("kustomize")).await).await,
        [
            "postgresdatabase billing/ledger, apps/billing/base/db.yaml, Kustomization flux-system/billing",
            "postgresdatabase orders-dev/orders, apps/orders/base/db.yaml, nothing",
            "postgresdatabase orders-prod/orders, apps/orders/base/db.yaml, nothing",
            "postgresdatabase orders-prod/reports, apps/orders/overlays/prod/reports.yaml, nothing",
            "postgresdatabase orders-staging/orders, apps/orders/base/db.yaml, nothing",
            "valkeycache billing/rates, apps/billing/base/cache.yaml, Kustomization flux-system/billing",
            "valkeycache orders-dev/orders, apps/orders/base/cache.yaml, nothing",
            "valkeycache orders-prod/orders, apps/orders/base/cache.yaml, nothing",
            "valkeycache orders-staging/orders, apps/orders/base/cache.yaml, nothing",
        ]
    );
}

#[tokio::test]
async fn a_field_that_an_overlay_patches_is_changed_in_that_patch() {
    let Some(programs) = Programs::find() else { return };
    let files = fixture("kustomize");
    let body = update("postgres", "orders-prod", "orders", json!({"size": "xlarge"}));
    let merged = provision(&dev(&files).await, &body).await;
    let patch = "apps/orders/overlays/prod/db-patch.yaml";
    assert_eq!(merged, edited(&files, patch, "size: large", "size: xlarge"));
    assert_eq!(
        difference(&programs, &files, &merged, OVERLAYS),
        [
            r#"apps/orders/overlays/prod, PostgresDatabase orders-prod/orders, spec.size: "large" -> "xlarge""#
        ]
    );
}

#[tokio::test]
async fn a_field_that_a_patch_by_kind_sets_is_changed_for_one_resource() {
    let Some(programs) = Programs::find() else { return };
    let files = fixture("kustomize");
    let body = update("postgres", "orders-prod", "reports", json!({"backupRetentionDays": 35}));
    let merged = provision(&dev(&files).await, &body).await;
    assert_eq!(
        difference(&programs, &files, &merged, OVERLAYS),
        [
            "apps/orders/overlays/prod, PostgresDatabase orders-prod/reports, spec.backupRetentionDays: 30 -> 35"
        ]
    );
}

#[tokio::test]
async fn a_resource_is_listed_under_the_names_that_patches_give_it() {
    let Some(_) = Programs::find() else { return };
    assert_eq!(
        listed(&dev_with_queues(&fixture("base-with-two-overlays")).await).await,
        [
            "queue dev/jobs-dev, base/q.yaml, nothing",
            "queue stage/jobs-stage, base/q.yaml, nothing"
        ]
    );
}

#[tokio::test]
async fn an_application_set_puts_each_folder_in_its_own_namespace() {
    let app = dev(&fixture("argo")).await;
    assert_eq!(
        listed(&app).await,
        [
            "postgresdatabase a-crm/main, teams/a-crm/db.yaml, Application argocd/a-crm",
            "postgresdatabase a-hr/people, teams/a-hr/db.yaml, Application argocd/a-hr",
            "postgresdatabase a-web/main, teams/a-web/db.yaml, Application argocd/a-web",
            "valkeycache a-crm/leads, teams/a-crm/cache.yaml, Application argocd/a-crm",
        ]
    );
    let survey = app.get("admin", "/v1/repositories").await.expect(200);
    assert_eq!(survey["items"][0]["duplicates"], json!([]));
    let plan = plan(&app, &update("postgres", "a-web", "main", json!({"size": "large"}))).await;
    assert_eq!(each(&plan["files"], "path"), ["teams/a-web/db.yaml"]);
}

#[tokio::test]
async fn a_destination_namespace_is_for_manifests_that_name_none() {
    assert_eq!(
        listed(&dev_with_queues(&fixture("argo-destination-namespace")).await).await,
        [
            "queue payments/bare, teams/payments/bare.yaml, Application argocd/queues",
            "queue shop/own, teams/payments/own.yaml, Application argocd/queues",
        ]
    );
}

/// On a real API server, since the sandbox has every namespace.
#[tokio::test(flavor = "multi_thread")]
async fn a_namespace_that_argo_cd_creates_need_not_exist() {
    let Some(world) = World::new().await else { return };
    let (kubeconfig, access) = (world.secret("kubeconfig"), usual_access(&["*"]));
    let plane = format!("[control_planes.test]\nkubeconfig = {kubeconfig:?}\n");
    let config = format!("{plane}[repositories.repo]\nforge = 'builtin'\n{access}");
    let files = fixture("argo");
    let app = holding(App::serve(&config).ready().await, &files).await;
    let body = cache("a-web", "pages");
    let allowed = plan(&app, &body).await;
    assert_eq!(faults(&allowed), [""; 0]);
    assert_eq!(allowed["changes"][0]["delivery"], "Application argocd/a-web");

    app.commit(&pairs(&edited(&files, "bootstrap/appset.yaml", "CreateNamespace=true", ""))).await;
    assert_eq!(faults(&plan(&app, &body).await), ["namespace namespace_missing"]);
}

#[tokio::test]
async fn a_helm_release_is_changed_in_its_own_values_file() {
    let Some(programs) = Programs::find() else { return };
    let files = fixture("helm");
    let app = dev(&files).await;
    assert_eq!(
        listed(&app).await,
        [
            "postgresdatabase h-blog/posts, charts/infra/templates/db.yaml, Application argocd/h-blog",
            "postgresdatabase h-shop/catalog, charts/infra/templates/db.yaml, Application argocd/h-shop",
            "valkeycache h-blog/sessions, charts/infra/templates/cache.yaml, Application argocd/h-blog",
            "valkeycache h-shop/sessions, charts/infra/templates/cache.yaml, Application argocd/h-shop",
        ]
    );
    let resize = |namespace| update("valkeycache", namespace, "sessions", json!({"size": "large"}));
    app.post("developer", "/v1/requests", &resize("default")).await.expect(404);

    let merged = provision(&app, &resize("h-shop")).await;
    let values = "releases/h-shop/values.yaml";
    assert_eq!(merged, with_file(&files, values, &merged[values]));
    assert!(merged[values].starts_with(&files[values]), "{}", merged[values]);
    assert_eq!(
        difference(&programs, &files, &merged, &[]),
        [
            r#"Application argocd/h-shop, ValkeyCache h-shop/sessions, spec.size: "small" -> "large""#
        ]
    );
}

#[test]
fn validate_takes_no_template_for_a_manifest() {
    let files = fixture("validate-helm-templates");
    let (code, said) = validate(&files, Some(QUEUES));
    assert!(code == 0 && said.contains("1 valid, 0 invalid"), "{said}");
    let (code, said) = validate(&edited(&files, "a.yaml", "size: 1", "size: big"), Some(QUEUES));
    assert!(code == 1 && said.contains("a.yaml") && !said.contains("account.yaml"), "{said}");
}

#[test]
fn validate_judges_what_is_rendered() {
    let Some(_) = Programs::find() else { return };
    for (name, path, good, bad) in [
        ("flux", "clusters/mgmt/risk.yaml", "db_size: large", "db_size: huge"),
        ("kustomize", "apps/orders/overlays/prod/db-patch.yaml", "size: large", "size: huge"),
        ("argo", "teams/a-web/db.yaml", "spec:", "spec:\n  size: huge"),
        ("helm", "releases/h-shop/values.yaml", "size: medium", "size: huge"),
    ] {
        let files = fixture(name);
        let (code, said) = validate(&files, None);
        assert!(code == 0 && !said.contains("duplicate"), "{name}: {said}");
        let (code, said) = validate(&edited(&files, path, good, bad), None);
        assert!(code == 1 && said.contains("spec.size"), "{name}: {said}");
        assert!(said.contains(" 1 invalid"), "{name}: {said}");
    }
}

#[tokio::test]
async fn a_sample_that_nothing_applies_does_not_block_the_live_resource() {
    let Some(programs) = Programs::find() else { return };
    let files = with_file(&fixture("flux"), "docs/bids.yaml", &cache_manifest("ads-prod", "bids"));
    let app = dev(&files).await;
    let body = update("valkeycache", "ads-prod", "bids", json!({"size": "large"}));
    assert_eq!(
        difference(&programs, &files, &provision(&app, &body).await, &["docs"]),
        [r#"Kustomization flux-system/ads, ValkeyCache ads-prod/bids, spec.size: null -> "large""#]
    );
}

#[tokio::test]
async fn a_file_of_placeholders_is_no_resource() {
    let files = [
        ("scaffold/shell.yaml", cache_manifest("payments", "$CLAIM_NAME")),
        ("scaffold/braces.yaml", cache_manifest("payments", "${name}")),
        ("scaffold/namespace.yaml", cache_manifest("$NAMESPACE", "cart")),
        ("scaffold/template.yaml", cache_manifest("payments", "'{{ values.name }}'")),
        ("cart.yaml", cache_manifest("payments", "cart")),
    ];
    let files = files.map(|(path, content)| (path.to_owned(), content)).into();
    assert_eq!(listed(&dev(&files).await).await, ["valkeycache payments/cart, cart.yaml, nothing"]);
    // The one that lacks only its namespace can still be checked.
    let (code, said) = validate(&files, None);
    assert!(code == 0 && said.contains("2 valid, 0 invalid, 3 skipped"), "{said}");
}

#[tokio::test]
async fn doctor_tells_the_deliveries_what_nothing_delivers_and_what_does_not_render() {
    let Some(_) = Programs::find() else { return };
    let files: Files =
        ["flux", "kustomize", "argo", "helm"].into_iter().flat_map(fixture).collect();
    let app = holding(App::serve(&format!("{SIMULATED}{}", usual_access(&["*"]))), &files).await;
    let doctor = || {
        let mut doctor = Command::new(BINARY);
        doctor.args(["doctor", "--config", "claimdesk.toml", "--output", "json"]);
        let ended = doctor.current_dir(app.path("")).output().unwrap();
        serde_json::from_slice::<Value>(&ended.stdout).unwrap()
    };
    let says = |report: &Value, statuses: &[&str], words: &[&str]| {
        items(&report["checks"]).iter().any(|check| {
            statuses.contains(&text(&check["status"]))
                && words.iter().all(|word| text(&check["message"]).contains(word))
        })
    };

    let sound = doctor();
    assert!(!says(&sound, &["fault"], &[]), "{sound:#}");
    for delivery in [
        "Kustomization flux-system/ads",
        "Kustomization flux-system/billing",
        "Kustomization flux-system/risk",
        "Kustomization flux-system/search-prod",
        "Kustomization flux-system/search-staging",
        "Application argocd/a-crm",
        "Application argocd/h-shop",
    ] {
        assert!(says(&sound, &["ok"], &[delivery]), "{delivery}: {sound:#}");
    }
    assert!(says(&sound, &["warning"], &["apps/orders/overlays/prod"]), "{sound:#}");

    let broken = edited(&files, "charts/infra/templates/cache.yaml", ".cache.", ".absent.");
    app.commit(&pairs(&broken)).await;
    let (report, words) = (doctor(), ["Application argocd/h-shop", "nil pointer"]);
    assert!(says(&report, &["warning", "fault"], &words), "{report:#}");
    assert!(says(&report, &["ok"], &["Kustomization flux-system/ads"]), "{report:#}");
}
