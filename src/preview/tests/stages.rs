//! Compositions that hold parts back, and functions whose output is not stable.

use super::*;

/// The server waits for its key's ARN.
fn staged(request: &Request) -> Response {
    let arn = observed(request, "key")["status"]["atProvider"]["arn"].as_str();
    let db = arn.map(|arn| server(json!({"key": arn, "size": spec(request)["size"]})));
    composing(json!({"key": server(json!({})), "db": db}))
}

#[test]
fn later_stages_are_listed_and_called_made_up() {
    assert_says(
        &Bench::of(staged).create(json!({"size": 1})),
        &[
            STAGED,
            "create Server db",
            r#"    spec.forProvider.key: "(known later)""#,
            "    spec.forProvider.size: 1",
            "create Server key",
        ],
    );
}

#[test]
fn repeating_the_name_of_an_existing_part_is_no_stage() {
    let bench = Bench::of(|it| {
        let name = &observed(it, "db")["metadata"]["name"];
        composing(json!({"db": with(server(json!({})), json!({"metadata": {"name": name}}))}))
    });
    assert_says(&bench.create(json!({})), &["create Server db"]);
}

#[test]
fn with_no_cluster_a_part_of_a_later_stage_is_updated_and_not_deleted() {
    let preview = Bench::of(staged).update(json!({"size": 1}), json!({"size": 2}));
    assert_says(&preview, &[STAGED, "update Server db", "    spec.forProvider.size: 1 → 2"]);
}

#[test]
fn with_the_cluster_that_update_is_complete() {
    let key = with(server(json!({})), json!({"status": {"atProvider": {"arn": "k"}}}));
    let parts =
        [existing("a", "key", key), existing("a", "db", server(json!({"key": "k", "size": 1})))];
    let preview = Bench::of(staged).having(parts).update(json!({"size": 1}), json!({"size": 2}));
    assert_says(&preview, &["update Server db (db-1)", "    spec.forProvider.size: 1 → 2"]);
}

#[test]
fn a_value_that_passes_through_the_composites_status_is_a_stage_too() {
    let bench = Bench::of(|it| {
        let id = &it.observed.composite.object["status"]["id"];
        let mut response = composing(
            json!({"key": server(json!({})), "db": id.is_string().then(|| server(json!({})))}),
        );
        response.desired.composite.object =
            json!({"status": {"id": observed(it, "key")["status"]["atProvider"]["id"]}});
        response
    });
    assert_says(&bench.create(json!({})), &[STAGED, "create Server db", "create Server key"]);
}

#[test]
fn a_part_that_is_kept_until_its_successor_is_ready_is_deleted_in_the_end() {
    let bench = Bench::of(|it| {
        let name = spec(it)["group"].as_str().unwrap();
        let is_ready = observed(it, name)["status"]["conditions"].is_array();
        composing(
            json!({"v1": (name == "v1" || !is_ready).then(|| server(json!({}))), name: server(json!({}))}),
        )
    });
    let preview = bench
        .having([existing("a", "v1", server(json!({})))])
        .update(json!({"group": "v1"}), json!({"group": "v2"}));
    assert_says(&preview, &[STAGED, "delete Server v1 (v1-1)", "create Server v2"]);
}

#[test]
fn a_part_that_crossplane_would_delete_and_make_again_is_shown_so() {
    let bench = Bench::of(|it| {
        let waits = spec(it)["key"] == true && observed(it, "key").is_null();
        composing(
            json!({"db": (!waits).then(|| server(json!({}))), "key": (spec(it)["key"] == true).then(|| server(json!({})))}),
        )
    });
    let preview = bench
        .having([existing("a", "db", server(json!({})))])
        .update(json!({}), json!({"key": true}));
    assert_says(
        &preview,
        &[STAGED, "delete Server db (db-1)", "create Server db", "create Server key"],
    );
}

#[test]
fn a_composition_that_still_waits_or_cannot_take_made_up_values_says_so() {
    let waiting = Bench::of(|_| {
        let mut response =
            Response { unmet: vec!["no network yet".to_owned()], ..composing(json!({})) };
        response.desired.composite.is_ready = Some(false);
        response
    });
    assert_says(
        &waiting.create(json!({})),
        &[r#"incomplete: later stages may follow, since the Composition says "no network yet""#],
    );

    let picky = Bench::of(|it| match observed(it, "key").is_null() {
        true => composing(json!({"key": server(json!({}))})),
        false => fatal("bad id"),
    });
    let why = r#"incomplete: later stages may follow, since with made-up values a function says "bad id""#;
    assert_says(&picky.create(json!({})), &[why, "create Server key"]);
}

#[test]
fn a_value_that_differs_between_two_runs_is_named_and_no_change() {
    let count = Cell::new(0);
    let random = move |it: &Request| {
        count.update(|it| it + 1);
        composing(json!({"db": server(json!({"nonce": count.get(), "size": spec(it)["size"]}))}))
    };
    let bench =
        Bench::of(random).having([existing("a", "db", server(json!({"nonce": 0, "size": 1})))]);
    assert_says(
        &bench.update(json!({"size": 1}), json!({"size": 2})),
        &[
            "incomplete: these differ between two runs, and no change of theirs is listed: spec.forProvider.nonce of db",
            "update Server db (db-1)",
            "    spec.forProvider.size: 1 → 2",
        ],
    );
}
