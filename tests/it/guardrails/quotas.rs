//! Quotas and budgets.

use futures::future::join_all;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use super::{GuardedService, NONE, sized, update};
use crate::servers::gateway::{Fault, Gateway};
use crate::servers::world::World;
use crate::support::app::{
    App, SIMULATED, cache, cache_manifest, deletion, each, route, text, token, usual_access, with,
};
use crate::support::eventually;

const TEN: &str = "quotas.caches = { products = ['valkeycache'], max_resources = 10 }\n";

/// Refusals and repositories are shown to nobody less.
const ADMIN_OF_ALL: &str =
    "[[grants]]\ngroups = ['admins']\nrights = ['admin']\nnamespaces = ['*']";

/// Sends thirty submits at once, to each of the replicas in turn.
async fn exactly_ten_of_thirty_are_admitted(replicas: &[&App], namespace: &str) {
    let submit = async |n: usize| {
        let body = cache(namespace, &format!("cache-{n}"));
        let reply = replicas[n % replicas.len()].post("developer", "/v1/requests", &body).await;
        (reply.status, reply.body["code"].as_str().unwrap_or_default().to_owned())
    };
    let mut outcomes = join_all((0..30).map(submit)).await;
    outcomes.sort();
    assert_eq!(
        outcomes,
        [vec![(202, String::new()); 10], vec![(422, "quota_exceeded".to_owned()); 20]].concat()
    );
    assert_eq!(replicas[0].get("admin", "/v1/requests").await.body["total"], 10);
    let search = format!("/v1/audit?q=QUOTA_exceeded+{namespace}/cache-");
    let audit = replicas[0].get("admin", &search).await.expect(200);
    assert_eq!(audit["total"], 20);
}

#[tokio::test]
async fn thirty_submits_at_once_against_ten_admit_ten_on_sqlite() {
    exactly_ten_of_thirty_are_admitted(&[&GuardedService::configured(NONE, TEN)], "payments").await;
}

/// Two replicas, so that only the database can keep them in step. Every request is held, which
/// spares the forge.
#[tokio::test(flavor = "multi_thread")]
async fn thirty_submits_at_once_against_ten_admit_ten_on_postgres() {
    let Some(world) = World::new().await else { return };
    world.keep_secret("hold.yaml", "{name: all, effect: require-approval, message: m}");
    let policies = format!("policies = [{:?}]\n", world.secret("hold.yaml"));
    let config = policies + TEN + &world.config(&world.gitea.url) + ADMIN_OF_ALL;
    let (a, b) = (App::serve(&config).ready().await, App::serve(&config).ready().await);
    exactly_ten_of_thirty_are_admitted(&[&a, &b], &world.namespace).await;
}

async fn code(app: &App, body: &Value) -> String {
    let plan = app.post("developer", "/v1/plans", body).await.expect(200);
    plan["errors"][0]["code"].as_str().unwrap_or("valid").to_owned()
}

#[tokio::test]
async fn a_quota_counts_git_and_open_requests_for_each_team() {
    let service = GuardedService::configured(NONE, "quotas.few = { max_resources = 2 }");
    service.commit(&[("by-hand.yaml", &cache_manifest("payments", "by-hand"))]).await;
    let regions = with(cache("payments", "x"), json!({"regions": ["eu-west-1", "us-east-1"]}));
    assert_eq!(code(&service, &regions).await, "quota_exceeded");

    let open = service.open(&cache("payments", "open")).await;
    let third = cache("payments", "third");
    let problem = service
        .post("developer", "/v1/requests", &third)
        .await
        .expect_problem(422, "quota_exceeded");
    assert_eq!(
        problem["errors"][0]["message"],
        "payments would have more than 2 such resources (quota few)"
    );
    assert_eq!(code(&service, &cache("search", "third")).await, "valid");
    assert_eq!(code(&service, &update("by-hand", json!({"spec": {"replicas": 2}}))).await, "valid");
    service.amend("developer", &open, &json!({"spec": {"replicas": 2}})).await.expect(200);

    service.post("developer", &route(&open, "/cancel"), &json!({})).await.expect(200);
    service.provision(&third).await;
    let going = service.open(&deletion("valkeycache", "payments", "third")).await;
    assert_eq!(code(&service, &cache("payments", "fourth")).await, "quota_exceeded");
    service.until_phase(&service.approve(&going).await, "deleted").await;
    assert_eq!(code(&service, &cache("payments", "fourth")).await, "valid");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_merge_that_git_does_not_show_yet_still_counts() {
    let Some(world) = World::new().await else { return };
    let (gateway, url) = Gateway::start(&world.gitea.url).await;
    let config =
        |url| format!("quotas.one = {{ max_resources = 1 }}\n{}{ADMIN_OF_ALL}", world.config(url));
    let current = App::serve(&config(&world.gitea.url)).ready().await;
    let lagging = App::serve(&config(&url)).ready().await;

    // The second replica loses its repository, so its view stays as it was before the merge.
    gateway.spoil(|_| Fault::Refuse);
    lagging.until("/v1/repositories", |it| it["items"][0]["stale"].is_string()).await;
    lagging.signal("STOP");
    let request = current.approve(&current.submit(&cache(&world.namespace, "cart")).await).await;
    current.until_phase(&request, "syncing").await;
    lagging.signal("CONT");
    let listed =
        lagging.get("admin", &format!("/v1/resources?namespace={}", world.namespace)).await;
    assert_eq!(listed.body["total"], 0);
    assert_eq!(code(&lagging, &cache(&world.namespace, "second")).await, "quota_exceeded");
}

#[tokio::test]
async fn a_budget_stops_growth_and_what_has_no_price_but_lets_a_team_shrink() {
    let service = GuardedService::configured(
        NONE,
        "quotas.money = { per = 'namespace', max_monthly_cost = 220 }",
    );
    service.commit(&[("cart.yaml", &cache_manifest("payments", "cart"))]).await;
    let open = service.open(&sized("new", "medium")).await;
    let under_another_owner = with(sized("more", "small"), json!({"owner": "developers"}));
    assert_eq!(code(&service, &under_another_owner).await, "budget_exceeded");
    service
        .amend("developer", &open, &json!({"spec": {"replicas": 2}}))
        .await
        .expect_problem(422, "budget_exceeded");
    let bucket = with(cache("search", "logs"), json!({"product": "objectbucket"}));
    assert_eq!(code(&service, &bucket).await, "price_unknown");

    service
        .commit(&[("big.yaml", &(cache_manifest("payments", "big") + "  size: xlarge\n"))])
        .await;
    assert_eq!(code(&service, &update("big", json!({"spec": {"size": "large"}}))).await, "valid");
    service.amend("developer", &open, &json!({"spec": {"size": "small"}})).await.expect(200);
    assert_eq!(
        service.get("developer", "/v1/quotas").await.expect(200)["items"],
        json!([{"quota": "money", "team": "payments", "resources": 3, "maxResources": null,
                "monthlyCost": 600.0, "maxMonthlyCost": 220.0, "unpriced": 0}])
    );
}

#[tokio::test]
async fn usage_shows_only_to_those_who_may_read_all_of_it() {
    let narrow = "[[grants]]\ngroups = ['guests']\nrights = ['read']\nnamespaces = ['*']\nproducts = ['valkeycache']\n";
    let config = [
        "quotas.few = { max_resources = 5 }\n",
        SIMULATED,
        &usual_access(&["*"]),
        &token("guest", "guests"),
        narrow,
    ];
    let app = App::serve(&config.concat());
    app.submit(&cache("search", "a")).await;
    app.submit(&cache("payments", "a")).await;
    app.submit(&with(cache("payments", "a"), json!({"product": "objectbucket"}))).await;
    let teams = async |token, query: &str| {
        let page = app.get(token, &format!("/v1/quotas{query}")).await.expect(200);
        (each(&page["items"], "team").join(" "), page)
    };
    let (first, page) = teams("admin", "?limit=1").await;
    let (second, _) = teams("admin", &format!("?cursor={}", text(&page["nextCursor"]))).await;
    assert_eq!([first, second], ["payments", "search"]);
    let (seen, page) = teams("guest", "").await;
    assert_eq!((seen.as_str(), &page["total"]), ("search", &json!(1)));
}

#[tokio::test]
async fn a_repository_that_was_never_fetched_brings_back_nothing_that_has_left_another() {
    let forge = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = forge.local_addr().unwrap();
    tokio::spawn(async move { while forge.accept().await.is_ok() {} });
    let secret = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&secret, "none").unwrap();
    let app = App::serve(&format!(
        "default_control_plane = 'sandbox'
         quotas.one = {{ max_resources = 1 }}
         {SIMULATED}{}
         [control_planes.other]
         sandbox = true
         [repositories.away]
         forge = 'gitea'
         url = 'http://{address}/team/claims.git'
         token = {{ file = {:?} }}
         [[placements]]
         repository = 'repo'
         [[placements]]
         control_plane = 'other'
         repository = 'away'",
        usual_access(&["*"]),
        secret.path(),
    ))
    .ready()
    .await;
    let first = app.provision(&cache("payments", "first")).await;
    assert_eq!(code(&app, &cache("payments", "second")).await, "quota_exceeded");
    app.repo().remove("main", text(&first["files"][0]["path"]));
    eventually("room in the quota", async || {
        let code = code(&app, &cache("payments", "second")).await;
        if code == "valid" { Ok(()) } else { Err(code) }
    })
    .await;
}
