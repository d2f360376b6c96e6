//! Upjet's `LastAsyncOperation`, which outlives the spec that it is about.

use super::*;

const FAILING: &str = "failing quota Platform Instance/db";
const LAGGING: &str = "progressing transient Nobody Instance/db";

/// Its update to `wanted` failed at minute 5. `synced` is as of a later minute.
fn updated(generation: i64, wanted: &str, reason: &str, (synced, minute): (bool, i64)) -> Value {
    let synced = match synced {
        true => vec![condition("Synced=True", "")],
        false => erring(&format!("update failed: {QUOTA}")),
    };
    let failed = vec![condition(&format!("LastAsyncOperation=False/{reason}"), QUOTA)];
    let conditions = [vec![condition("Ready=True", "")], since(synced, minute), since(failed, 5)];
    let db = instance(generation, json!({"class": wanted}), json!({"class": "small"}));
    with(db, json!({"status": {"conditions": conditions.concat()}}))
}

fn failed_once() -> (Cluster, Value) {
    let db = instance(1, json!({"class": "small"}), json!({"class": "small"}));
    let mut cluster = Cluster::patient(&[&db]);
    cluster.write(&updated(2, "huge", "AsyncUpdateFailure", (false, 5)), 5);
    (cluster, db)
}

#[test]
fn it_stands_between_two_tries_of_the_same_spec() {
    let (mut cluster, db) = failed_once();
    cluster.write(&updated(2, "huge", "AsyncUpdateFailure", (true, 6)), 6);
    assert_eq!(cluster.verdict(&db, 6), FAILING);
}

#[test]
fn it_is_not_the_cause_while_the_mend_runs() {
    let (mut cluster, db) = failed_once();
    // The provider starts the new update, and returns the error that it had kept.
    cluster.write(&updated(3, "large", "AsyncUpdateFailure", (false, 20)), 20);
    assert_eq!(cluster.verdict(&db, 20), LAGGING);
    cluster.write(&updated(3, "large", "AsyncUpdateFailure", (true, 21)), 21);
    assert_eq!(cluster.verdict(&db, 35), LAGGING);
}

#[test]
fn it_is_the_cause_again_when_the_new_spec_fails_in_the_same_words() {
    let (mut cluster, db) = failed_once();
    cluster.write(&updated(3, "large", "AsyncUpdateFailure", (false, 20)), 20);
    assert_eq!(cluster.verdict(&db, 22), FAILING);
    for (synced, minute) in [(false, 23), (true, 24)] {
        cluster.write(&updated(3, "large", "AsyncUpdateFailure", (synced, minute)), minute);
        assert_eq!(cluster.verdict(&db, minute), FAILING);
    }
}

#[test]
fn at_first_sight_the_object_has_to_tell_when_its_spec_changed() {
    let seen = |db: &Value| {
        let mut cluster = Cluster::default();
        cluster.write(db, 20);
        cluster.verdict(db, 20)
    };
    let written = |minute| {
        let fields = json!([{"time": at(minute), "fieldsV1": {"f:spec": {}}}]);
        with(
            updated(3, "large", "AsyncUpdateFailure", (true, 20)),
            json!({"metadata": {"managedFields": fields}}),
        )
    };
    assert_eq!(seen(&written(4)), FAILING);
    assert_eq!(seen(&written(19)), LAGGING);
    assert_eq!(seen(&updated(3, "large", "AsyncUpdateFailure", (true, 20))), LAGGING);
    // A change that was taken back. Only one kind of provider ever clears the error.
    assert_eq!(seen(&updated(3, "small", "ApplyFailure", (true, 20))), "ready");
    assert_eq!(seen(&updated(3, "small", "AsyncUpdateFailure", (true, 20))), "progressing");
}
