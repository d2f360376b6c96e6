//! The cases of provider-sql. PostgreSQL has the last word on each.

use futures::FutureExt;
use serde_json::{Value, json};

use super::case::{Case, Reason, Script, gist, script};
use super::cast::Access::{Account, ClosedPort, NoSecret, Working, WrongPassword};
use super::cast::Act::{self, Apply, Configure, Prune, Retry, Session, Sql};
use super::platform::neighbour;
use crate::support::app::{route, with};

pub const KIND: &str = "sqldatabase";

/// How many of the healthy cases have a recording.
pub const RECORDED: usize = 3;

/// What PostgreSQL holds of a SqlDatabase.
pub fn whole(name: &str, connection_limit: i32) -> Vec<String> {
    vec![
        format!("role {name}"),
        format!("database {name} of {name}, UTF8, limit {connection_limit}"),
        "extension pg_trgm".to_owned(),
    ]
}

async fn provision(case: &Case<'_>) {
    let create = case.create(KIND, json!({"database": case.name})).await;
    case.scene("creating", &[Apply], case.succeeds(&create, "ready", &whole(case.name, 10))).await;
}

/// For a service that is too impatient to sit out the provider's pauses.
async fn provision_in_haste(case: &Case<'_>) {
    let create = case.create(KIND, json!({"database": case.name})).await;
    let cloud = whole(case.name, 10);
    case.scene("creating", &[Apply, Retry], case.recovers(&create, "ready", &cloud)).await;
}

pub fn healthy(count: usize) -> Vec<Script> {
    let one = |number| {
        let script = script(&format!("sql-healthy-{number:02}"), |it| live_well(it).boxed_local());
        Script { is_recorded: number <= RECORDED, ..script }
    };
    (1..=count).map(one).collect()
}

async fn live_well(case: &Case<'_>) {
    provision(case).await;
    let update = case.update(KIND, json!({"connectionLimit": 20})).await;
    case.scene("updating", &[Apply], case.succeeds(&update, "ready", &whole(case.name, 20))).await;
    let delete = case.delete(KIND).await;
    case.scene("deleting", &[Prune], case.succeeds(&delete, "deleted", &[])).await;
    case.raised_no_alarm(&delete).await;
}

fn reason(cause: &'static str, who_acts: &'static str, blamed: [&'static str; 2]) -> Reason {
    Reason { cause, who_acts, part: blamed[0], words: blamed[1] }
}

pub fn failures() -> Vec<Script> {
    let alter = |case: &str, attributes| Sql(format!("ALTER ROLE \"account-{case}\" {attributes}"));
    vec![
        bad_server(
            "sql-wrong-password",
            Some(Configure(WrongPassword)),
            reason("credentials", "platform", ["", "password authentication failed"]),
            Configure(Working),
        ),
        bad_server(
            "sql-no-provider-config",
            None,
            reason("provider-config", "platform", ["", "not found"]),
            Configure(Working),
        ),
        bad_server(
            "sql-no-secret",
            Some(Configure(NoSecret)),
            reason("not-found-dependency", "platform", ["", "Secret"]),
            Configure(Working),
        ),
        bad_server(
            "sql-server-down",
            Some(Configure(ClosedPort)),
            reason("transient", "platform", ["", "connection refused"]),
            Configure(Working),
        ),
        bad_server(
            "sql-no-right",
            Some(Configure(Account("CREATEROLE"))),
            reason("permission", "platform", ["Database", "permission denied to create database"]),
            alter("sql-no-right", "SUPERUSER"),
        ),
        bad_server(
            "sql-connections-spent",
            Some(Configure(Account("CONNECTION LIMIT 0"))),
            reason("quota", "platform", ["", "too many connections"]),
            alter("sql-connections-spent", "SUPERUSER CONNECTION LIMIT -1"),
        ),
        bad_value(
            "sql-bad-encoding",
            ["encoding", "UTF9", "UTF8"],
            reason("invalid-parameter", "requester", ["Database", "not a valid encoding"]),
        ),
        bad_value(
            "sql-unknown-extension",
            ["extension", "pg_trigram", "pg_trgm"],
            reason("not-found-dependency", "requester", ["Extension", "is not available"]),
        ),
        script("sql-no-template", |it| lack_a_template(it).boxed_local()),
        script("sql-refused-update", |it| have_an_update_refused(it).boxed_local()),
        script("sql-delete-in-use", |it| delete_while_in_use(it).boxed_local()),
    ]
}

/// A create with a ProviderConfig of its own, which the platform team mends.
fn bad_server(name: &str, fault: Option<Act>, reason: Reason, mend: Act) -> Script {
    script(name, move |case| {
        let (acts, mend) = (fault.iter().cloned().chain([Apply]).collect::<Vec<_>>(), mend.clone());
        async move {
            let spec = json!({"database": case.name, "server": case.name});
            let create = case.create(KIND, spec).await;
            case.scene("failing", &acts, case.fails(&create, &reason)).await;
            let cloud = whole(case.name, 10);
            case.scene("mended", &[mend, Retry], case.recovers(&create, "ready", &cloud)).await;
        }
        .boxed_local()
    })
}

/// A create with a wrong value, which a second request corrects.
fn bad_value(name: &str, [field, wrong, right]: [&'static str; 3], reason: Reason) -> Script {
    script(name, move |case| {
        async move {
            let create = case.create(KIND, json!({"database": case.name, field: wrong})).await;
            case.scene("failing", &[Apply], case.fails(&create, &reason)).await;
            let mend = case.update(KIND, json!({field: right})).await;
            let cloud = whole(case.name, 10);
            case.scene("mended", &[Apply, Retry], case.recovers(&mend, "ready", &cloud)).await;
            case.recovers(&create, "superseded", &cloud).await;
        }
        .boxed_local()
    })
}

async fn lack_a_template(case: &Case<'_>) {
    let create = case.create(KIND, json!({"database": case.name, "template": "golden"})).await;
    let reason = reason("not-found-dependency", "requester", ["Database", "template database"]);
    case.scene("failing", &[Apply], case.fails(&create, &reason)).await;
    let (mend, cloud) = (Sql("CREATE DATABASE golden".to_owned()), whole(case.name, 10));
    case.scene("mended", &[mend, Retry], case.recovers(&create, "ready", &cloud)).await;
}

/// Every object stays `Ready` meanwhile.
async fn have_an_update_refused(case: &Case<'_>) {
    provision_in_haste(case).await;
    let update = case.update(KIND, json!({"connectionLimit": -5})).await;
    let reason = reason("invalid-parameter", "requester", ["Database", "invalid connection limit"]);
    case.scene("failing", &[Apply], case.fails(&update, &reason)).await;
    case.cloud_holds(&whole(case.name, 10)).await;
    let mend = case.update(KIND, json!({"connectionLimit": 5})).await;
    case.scene("mended", &[Apply, Retry], case.recovers(&mend, "ready", &whole(case.name, 5)))
        .await;
}

/// The role cannot go either, but only because the database stays.
async fn delete_while_in_use(case: &Case<'_>) {
    provision_in_haste(case).await;
    let delete = case.delete(KIND).await;
    let reason = reason("deletion-blocked", "platform", ["Database", "accessed by other users"]);
    case.scene("failing", &[Session(true), Prune], case.fails(&delete, &reason)).await;
    case.cloud_holds(&whole(case.name, 10)[..2]).await;
    case.scene("mended", &[Session(false), Retry], case.recovers(&delete, "deleted", &[])).await;
}

/// In each of these, every object ends `Ready` and `Synced`.
pub fn false_successes() -> Vec<Script> {
    vec![
        script("sql-ignored-field", |it| change_an_ignored_field(it).boxed_local()),
        script("sql-migration", |it| migrate_from_a_claim(it).boxed_local()),
        script("sql-two-teams", |it| share_a_database(it).boxed_local()),
    ]
}

/// The provider sets an encoding only when it creates a database.
async fn change_an_ignored_field(case: &Case<'_>) {
    provision(case).await;
    let update = case.update(KIND, json!({"encoding": "LATIN1"})).await;
    let unchanged = whole(case.name, 10);
    let record = case.scene("ignored", &[Apply], case.succeeds(&update, "ready", &unchanged)).await;
    let change = &record["changes"][0];
    case.check(change["unverified"] == json!(["spec.encoding"]), || format!("verified: {change}"));
}

/// The composite adopts the claim's database, and the claim's deletion then drops it.
async fn migrate_from_a_claim(case: &Case<'_>) {
    let spec = json!({"spec": {"database": case.name}});
    // Its parts are cluster-scoped, so its name has to be this run's own.
    let name = json!({"name": format!("{}-{}", case.name, case.world.namespace)});
    let claim = case.change("legacydatabase", with(spec.clone(), name.clone()));
    let create = case.merge(&claim).await;
    let cloud = [format!("database {} of provider, UTF8, limit 10", case.name)];
    case.scene("creating", &[Apply], case.succeeds(&create, "ready", &cloud)).await;

    let old = case.change("legacydatabase", with(json!({"action": "delete"}), name));
    let new = case.change(KIND, spec);
    let migration = case.merge(&json!({"changes": [old, new]})).await;
    case.scene("adopted", &[Apply], until_crossplane_is_done(case, &new)).await;
    case.cloud_holds(&whole(case.name, 10)).await;

    let gone = case.resource_route(&old, "");
    let gone = case.until("the claim to go", &gone, |it| it["code"] == "not_found");
    case.scene("dropped", &[Prune], gone).await;
    case.cloud_holds(&whole(case.name, 10)[..1]).await;
    // That nothing happens takes time to see: twice as long as ready has to hold.
    tokio::time::sleep(std::time::Duration::from_secs(6)).await;
    let record = case.app.get("admin", &route(&migration, "")).await.body;
    let is_held = record["done"] == false
        && record["waitingFor"]["needsPerson"] == true
        && record["diagnosis"]["cause"] == "name-conflict";
    case.check(is_held, || format!("the database is gone, yet {}", gist(&record)));
}

async fn share_a_database(case: &Case<'_>) {
    provision(case).await;
    let first = case.change(KIND, json!({}));
    let name = format!("{}-theirs", case.name);
    let second = case.change(KIND, json!({"namespace": neighbour(case.world), "name": name}));
    case.merge(&with(second.clone(), json!({"spec": {"database": case.name}}))).await;
    case.scene("shared", &[Apply], until_crossplane_is_done(case, &second)).await;

    for resource in [&first, &second] {
        let is_told = |it: &Value| it["diagnosis"]["cause"] == "name-conflict";
        case.until("the conflict to show", &case.resource_route(resource, ""), is_told).await;
        let delete =
            with(resource.clone(), json!({"action": "delete", "confirm": resource["name"]}));
        let reply = case.app.post("developer", "/v1/requests", &delete).await;
        case.check(reply.status == 409 && reply.body["code"] == "in_use", || {
            format!("a delete got {}: {}", reply.status, gist(&reply.body))
        });
    }
    case.cloud_holds(&whole(case.name, 10)).await;

    let own = json!({"action": "update", "spec": {"database": name}});
    let mend = case.merge(&with(second, own)).await;
    let (ours, theirs) = (whole(case.name, 10), whole(&name, 10));
    let both = [&ours[..1], &theirs[..1], &ours[1..], &theirs[1..]].concat();
    case.scene("parted", &[Apply], case.recovers(&mend, "ready", &both)).await;
    case.until("ready", &case.resource_route(&first, ""), |it| it["health"] == "ready").await;
}

/// Until the composite itself says `Ready`, whatever the service makes of that.
async fn until_crossplane_is_done(case: &Case<'_>, resource: &Value) {
    case.until("Crossplane", &case.resource_route(resource, "/tree"), |tree| {
        let mut conditions = tree["root"]["conditions"].as_array().into_iter().flatten();
        conditions.any(|it| it["type"] == "Ready" && it["status"] == "True")
    })
    .await;
}
