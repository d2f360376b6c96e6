//! Parts that outlive what referred to them.

use super::*;

const BLOCKED: &str =
    "delete failed: DependencyViolation: The vpc 'vpc-1' has dependencies and cannot be deleted.";

fn remains(cluster: &mut Cluster, former: &[&Value], minute: i64) -> (String, Vec<String>) {
    let tree = cluster.tree(&composite("gone", Vec::new(), &[]), former, minute);
    (told(&tree.status), tree.parts().map(|it| it.id.name.clone()).collect())
}

#[test]
fn the_parts_of_a_root_that_is_gone_are_followed_until_they_are_too() {
    let (leaf, done) = (managed("db", ready()), managed("done", ready()));
    let (nested, secret) =
        (composite("inner", ready(), &[&leaf]), object("v1", "Secret", "password", Vec::new()));
    let mut cluster = Cluster::of(&[&nested, &leaf]);
    assert_eq!(
        remains(&mut cluster, &[&nested, &done, &secret], 0),
        ("deleting".into(), vec!["inner".into(), "db".into()])
    );
    cluster.answer(&nested, Found::Missing);
    assert_eq!(remains(&mut cluster, &[&nested, &leaf], 0).1, ["db"]);
    for unseen in [Found::Loading, Found::NotServed, Found::Unreadable("no".to_owned())] {
        cluster.answer(&leaf, unseen);
        assert_eq!(remains(&mut cluster, &[&leaf], 0).1, ["db"]);
    }
    cluster.answer(&leaf, Found::Missing);
    assert_eq!(remains(&mut cluster, &[&leaf], 0).1, [] as [&str; 0]);
}

#[test]
fn a_deletion_that_hangs_says_why() {
    let marked = |metadata| with(managed("db", ready()), json!({"metadata": metadata}));
    let paused = marked(json!({"annotations": {"crossplane.io/paused": "true"}}));
    let used = marked(json!({"labels": {"crossplane.io/in-use": "true"},
        "annotations": {"usage.crossplane.io/deletion-attempt-with-policy": "Background"}}));
    for (leaf, minute, expected) in [
        (
            deleted(managed("db", erring(BLOCKED))),
            0,
            "deleting deletion-blocked Platform Instance/db",
        ),
        (
            deleted(managed("db", erring(CREDENTIALS))),
            0,
            "deleting credentials Platform Instance/db",
        ),
        (deleted(paused), 0, "deleting deletion-blocked Platform Instance/db"),
        (deleted(managed("db", ready())), 119, "deleting"),
        (deleted(managed("db", ready())), 120, "deleting deletion-blocked Platform Instance/db"),
        (managed("db", ready()), 120, "deleting deletion-blocked Platform Instance/db"),
        (used.clone(), 0, "deleting deletion-blocked Nobody Instance/db"),
        (used, 30, "deleting deletion-blocked Platform Instance/db"),
    ] {
        assert_eq!(remains(&mut Cluster::of(&[&leaf]), &[&leaf], minute).0, expected, "{leaf}");
    }
}

#[test]
fn a_part_that_an_update_dropped_holds_back_ready_until_it_is_gone() {
    let root = composite("db", ready(), &[]);
    let owned = with(
        managed("replica", ready()),
        json!({"metadata": {"ownerReferences": [reference(&root)]}}),
    );
    for (dropped, expected) in [
        (deleted(managed("replica", ready())), "progressing"),
        (
            deleted(managed("replica", erring(BLOCKED))),
            "failing deletion-blocked Platform Instance/replica",
        ),
        (owned, "progressing"),
        (managed("replica", ready()), "ready"),
    ] {
        assert_eq!(
            told(&Cluster::of(&[&root, &dropped]).tree(&root, &[&dropped], 0).status),
            expected,
            "{dropped}"
        );
    }
}
