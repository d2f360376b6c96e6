//! Waiting is normal until it has lasted too long.

use super::*;

#[test]
fn an_error_that_should_pass_fails_when_it_does_not() {
    let conflict = "the object has been modified; please apply your changes to the latest version and try again";
    for (message, cause) in
        [(UNRESOLVED, "waiting-on-reference"), (THROTTLED, "throttling"), (conflict, "transient")]
    {
        let leaf = managed("db", erring(message));
        let mut cluster = Cluster::of(&[&leaf]);
        assert_eq!(cluster.verdict(&leaf, 29), format!("progressing {cause} Nobody Instance/db"));
        assert_eq!(cluster.tree(&leaf, &[], 29).due, Some(at(30)));
        assert_eq!(cluster.verdict(&leaf, 30), format!("failing {cause} Platform Instance/db"));
    }
}

#[test]
fn a_changing_message_does_not_set_the_clock_back() {
    let throttled = |minute| {
        managed(
            "db",
            [since(erring(THROTTLED), minute), vec![condition("Ready=True", "")]].concat(),
        )
    };
    let mut cluster = Cluster::of(&[&managed("db", ready())]);
    cluster.write(&throttled(100), 100);
    cluster.write(&throttled(125), 125);
    assert_eq!(cluster.tree(&throttled(125), &[], 125).due, Some(at(130)));
}

#[test]
fn a_restart_does_not_set_the_clock_back_where_the_object_can_tell() {
    let never_ready = managed("db", since(erring(THROTTLED), 100));
    let long_said =
        managed("db", [since(erring(THROTTLED), 60), vec![condition("Ready=True", "")]].concat());
    for leaf in [never_ready, long_said] {
        let mut cluster = Cluster::default();
        cluster.write(&leaf, 100);
        assert_eq!(cluster.verdict(&leaf, 100), "failing throttling Platform Instance/db");
    }
}

#[test]
fn a_reference_may_wait_as_long_as_a_sibling_is_being_made() {
    let (pool, eks) = (managed("pool", erring(UNRESOLVED)), managed("eks", creating("")));
    let root = composite("kube", creating("Unready resources: eks, pool"), &[&pool, &eks]);
    let mut cluster = Cluster::of(&[&root, &pool, &eks]);
    let waiting = "progressing waiting-on-reference Nobody Instance/pool";
    assert_eq!(cluster.verdict(&root, 50), waiting);
    assert_eq!(cluster.verdict(&root, 120), "failing unknown Platform Instance/eks");
    cluster.write(&managed("eks", since(ready(), 50)), 50);
    assert_eq!(cluster.verdict(&root, 51), waiting);
    assert_eq!(cluster.verdict(&root, 80), "failing waiting-on-reference Platform Instance/pool");
}

#[test]
fn a_composite_that_nothing_marks_ready_does_not_progress_for_ever() {
    let leaf = managed("db", ready());
    let root = composite("db", creating("Unready resources: db"), &[&leaf]);
    let mut cluster = Cluster::of(&[&root, &leaf]);
    assert_eq!(cluster.verdict(&root, 29), "progressing look-deeper Nobody Database/db");
    let status = cluster.tree(&root, &[], 30).status;
    assert_eq!(told(&status), "failing composition Platform Database/db");
    assert!(status.diagnosis.unwrap().summary.contains("lacks a readiness check"));
}

#[test]
fn an_old_object_that_has_just_been_changed_gets_its_full_time() {
    let mut changed = managed("db", ready());
    let mut cluster = Cluster::of(&[&changed]);
    changed["status"]["conditions"][0]["observedGeneration"] = json!(1);
    cluster.write(&changed, 1000);
    assert_eq!(cluster.tree(&changed, &[], 1000).due, Some(at(1120)));
}

#[test]
fn a_product_that_no_controller_takes_up_fails_in_the_end() {
    let root = with(object("example.com/v1", "Store", "db", Vec::new()), json!({"status": null}));
    let tree = Cluster::of(&[&root]).tree(&root, &[], 120);
    let health_settings = health_settings();
    let health = |minute| {
        Judge::new(&health_settings, None, at(minute))
            .awaiting_controller()
            .judge(tree.clone())
            .status
            .health
            .to_string()
    };
    assert_eq!([health(119), health(120)], ["progressing", "failing"]);
}

#[test]
fn an_unclassified_error_ends_with_the_next_success() {
    let verdict = |minute| {
        let error = since(vec![condition("Unknown=False", QUOTA)], 5);
        let leaf = managed(
            "db",
            [ready(), error, since(vec![condition("LastAsyncOperation=True", "")], minute)]
                .concat(),
        );
        Cluster::of(&[&leaf]).verdict(&leaf, 10)
    };
    assert_eq!([verdict(4), verdict(6)], ["failing quota Platform Instance/db", "ready"]);
}
