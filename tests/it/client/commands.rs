//! The commands that a resource's plain life does not show.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use super::shell::{COLUMNS, Shell, cache_file};
use crate::support::app::{App, cache, each, text, with};

#[test]
fn init_gives_each_product_a_valid_manifest_whose_lines_can_be_uncommented() {
    let app = App::dev();
    let shell = Shell::logged_in(&app, "developer");
    let products = shell.json("catalog");
    assert!(products["items"].as_array().unwrap().len() >= 7);
    for product in each(&products["items"], "id") {
        shell.write("new.yaml", shell.ok(&format!("init {product} payments/new")));
        assert_eq!(shell.json("plan -f new.yaml")["changes"][0]["product"], product);
    }

    let starter = shell.ok("init redis cart -n payments");
    insta::assert_snapshot!(starter);
    let edited = ["size: small", "publishCredentials:", "store: aws"]
        .iter()
        .fold(starter, |all, it| all.replace(&format!("# {it}"), it));
    shell.write("new.yaml", edited);
    let spec = json!({"region": "eu-west-1", "size": "small", "publishCredentials": {"store": "aws-secrets-manager"}});
    assert_eq!(shell.json("plan -f new.yaml")["changes"][0]["manifest"]["spec"], spec);
}

#[test]
fn explain_finds_a_field_by_any_name_of_its_product_and_tables_fit_the_terminal() {
    let app = App::dev();
    let shell = Shell::logged_in(&app, "viewer");
    for subject in
        ["redis.network.subnetIds", "valkeycache.platform.example.com.spec.network.subnetIds"]
    {
        assert_eq!(shell.json(&format!("explain {subject}"))["minItems"], 2);
    }
    let misspelt = shell.run("explain redis.replcas");
    assert_eq!(
        misspelt.stderr,
        "claimdesk: ValkeyCache has no field replcas (did you mean \"replicas\"?)\n"
    );

    for command in ["catalog", "explain redis"] {
        let widest = |text: &str| {
            text.replace("‹bold›", "")
                .replace("‹/›", "")
                .lines()
                .map(|it| it.chars().count())
                .max()
                .unwrap()
        };
        assert!(widest(&shell.ok(command)) > COLUMNS.into());
        assert!(widest(&shell.in_terminal(command, "").1) <= COLUMNS.into());
    }
    assert!(shell.ok("completions bash").contains("--to-approve"));
}

#[tokio::test]
async fn only_what_was_shown_is_approved_and_a_no_does_nothing() {
    let app = App::dev();
    let (developer, admin) = (Shell::logged_in(&app, "developer"), Shell::logged_in(&app, "admin"));
    developer.write("cart.yaml", cache_file("cart", ""));
    assert_eq!(developer.in_terminal("apply -f cart.yaml", "").0, 1);
    assert_eq!(developer.json("requests --mine")["items"], json!([]));

    let from_stdin = std::fs::File::open(developer.path("cart.yaml")).unwrap();
    let applied = developer.command("apply -f - -o json").stdin(from_stdin).output().unwrap();
    let request: Value = serde_json::from_slice(&applied.stdout).unwrap();
    let (id, digest) = (text(&request["id"]), text(&request["digest"]));
    assert_eq!(developer.json("requests --to-approve")["items"], json!([]));
    assert_eq!(developer.run(&format!("approve {id}")).code, 1);
    assert_eq!(admin.in_terminal(&format!("approve {id}"), "n").0, 1);

    app.amend("developer", &request, &json!({"spec": {"size": "xlarge"}})).await.expect(200);
    let stale = admin.run(&format!("approve {id} --digest {digest} -o json"));
    assert_eq!(
        (stale.code, &stale.stdout.parse::<Value>().unwrap()["code"]),
        (1, &json!("stale_digest"))
    );
    assert_eq!(app.read(&request).await["approval"], Value::Null);

    assert_eq!(
        admin.ok(&format!("reject {id} --reason Large")),
        "Rejected: Create valkeycache payments/cart\n"
    );
    let ended = developer.run(&format!("wait {id}"));
    assert!(
        ended.code == 1
            && ended.stderr.contains("ended as rejected")
            && ended.stderr.contains("Large"),
        "{ended:?}"
    );
}

#[tokio::test]
async fn an_apply_that_changes_nothing_is_no_success_while_the_resource_fails_and_fix_mends_it() {
    let app = App::dev();
    let (developer, admin) = (Shell::logged_in(&app, "developer"), Shell::logged_in(&app, "admin"));
    let body = with(
        cache("payments", "cart"),
        json!({"annotations": {"sandbox.claimdesk.io/fail": "capacity"}}),
    );
    developer.write("cart.json", body.to_string());
    let approve = |request: Value| admin.run(&format!("approve {} --wait", text(&request["id"])));
    let failed = approve(developer.json("apply -f cart.json"));
    assert!(
        failed.code == 1
            && failed.stderr.ends_with("see: claimdesk why valkeycache payments/cart\n"),
        "{failed:?}"
    );
    assert_eq!(developer.run("apply -f cart.json --wait").stderr, failed.stderr);

    assert_eq!(approve(developer.json("fix valkeycache cart")).code, 0);
    assert_eq!(developer.json("get valkeycache cart")["health"], "ready");
    assert_eq!(developer.run("fix valkeycache cart").code, 1);
}

#[tokio::test]
async fn get_filters_and_watches_and_guesses_no_namespace() {
    let app = App::dev();
    let shell = Shell::logged_in(&app, "developer");
    app.provision(&cache("search", "cart")).await;
    let mut watching = shell.command("get valkeycache --watch").spawn().unwrap();
    let mut lines = BufReader::new(watching.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "valkeycache search/cart is ready");

    assert_eq!(shell.run("delete valkeycache cart --yes").code, 1);
    app.provision(&cache("payments", "cart")).await;
    assert!(lines.by_ref().any(|it| it == "valkeycache payments/cart is ready"));
    assert_eq!(each(&shell.json("get -n search --health ready")["items"], "namespace"), ["search"]);
    let ambiguous = shell.run("why valkeycache cart");
    assert!(
        ambiguous.code == 2 && ambiguous.stderr.contains("payments on sandbox, search on sandbox"),
        "{ambiguous:?}"
    );

    assert_eq!(
        shell.json("delete valkeycache search/cart --dry-run")["changes"][0]["action"],
        "delete"
    );
    app.approve(&shell.json("delete valkeycache search/cart --yes")).await;
    assert!(lines.any(|it| it == "valkeycache search/cart is no longer listed"));
    watching.kill().unwrap();
    watching.wait().unwrap();
}

#[tokio::test]
async fn a_campaign_is_planned_steered_and_followed() {
    let app = App::dev();
    let (developer, admin) = (Shell::logged_in(&app, "developer"), Shell::logged_in(&app, "admin"));
    app.provision(&json!({"changes": [cache("payments", "a"), cache("payments", "b")]})).await;
    developer
        .write("grow.yaml", "select: {product: valkeycache}\nspec: {size: medium}\nwaves: [0]\n");
    let refused = developer.run("campaign plan -f grow.yaml");
    assert!(
        refused.code == 1 && refused.stderr.starts_with("claimdesk: grow.yaml:3: waves"),
        "{refused:?}"
    );
    developer.write("grow.yaml", "select: {product: valkeycache}\nspec: {size: huge}\n");
    assert_eq!(developer.run("campaign plan -f grow.yaml").code, 1);
    developer
        .write("grow.yaml", "select: {product: valkeycache}\nspec: {size: medium}\nwaves: [1]\n");
    insta::assert_snapshot!(developer.ok("campaign plan -f grow.yaml"));

    let id = text(&developer.json("campaign start -f grow.yaml")["id"]).to_owned();
    let route = format!("/v1/campaigns/{id}");
    let started = app.until(&route, |it| it["resources"][0]["request"].is_string()).await;
    assert_eq!(developer.json(&format!("campaign pause {id}"))["phase"], "paused");
    assert_eq!(developer.run(&format!("campaign wait {id} --timeout 0s")).code, 3);
    developer.ok(&format!("campaign skip {id} payments/b"));
    developer.ok(&format!("campaign resume {id}"));
    admin.ok(&format!("approve {}", text(&started["resources"][0]["request"])));
    let followed = developer.ok(&format!("campaign wait {id}"));
    assert!(followed.ends_with("The campaign is done: 1 ready, 1 skipped.\n"), "{followed}");
    assert!(developer.ok("campaign list").contains(&id));
}

#[tokio::test]
async fn a_wait_stops_at_a_fault_of_a_region_or_of_an_earlier_request() {
    let app = App::dev();
    let (developer, admin) = (Shell::logged_in(&app, "developer"), Shell::logged_in(&app, "admin"));
    let apply = |body: Value| {
        developer.write("body.json", body.to_string());
        let request = developer.json("apply -f body.json --reason Flag");
        assert_eq!(request["reason"], "Flag");
        let ran = admin.run(&format!("approve {} --wait --timeout 1d", text(&request["id"])));
        assert!(
            ran.code == 1 && ran.stderr.ends_with("why valkeycache payments/a-us-east-1\n"),
            "{ran:?}"
        );
        request
    };
    let paused = json!({"sandbox.claimdesk.io/fail": "child-paused"});
    let first = apply(json!({
        "product": "valkeycache", "namespace": "payments", "name": "a", "reason": "File",
        "regions": ["eu-west-1", {"region": "us-east-1", "annotations": paused}],
    }));
    apply(with(cache("payments", "b"), json!({"after": [first["id"]]})));
    assert_eq!(developer.run("wait ..").stderr, "claimdesk: \"..\" is no name or id\n");
}
