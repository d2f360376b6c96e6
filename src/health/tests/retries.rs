//! First tries that fail in a healthy create or delete.

use super::*;

const ABSENT: &str = "create failed: InvalidVpcID.NotFound: The vpc ID 'vpc-1' does not exist";
const IN_USE: &str =
    "delete failed: DependencyViolation: The vpc 'vpc-1' has dependencies and cannot be deleted.";

#[test]
fn a_fault_that_may_pass_has_to_last_and_one_that_cannot_need_not() {
    for (message, cause, may_pass) in [
        (ABSENT, "not-found-dependency", true),
        ("the tide is out", "unknown", true),
        ("cannot determine creation result", "create-result-unknown", true),
        (QUOTA, "quota", false),
        ("create failed: InvalidParameterValue: no such engine", "invalid-parameter", false),
        (CREDENTIALS, "credentials", false),
    ] {
        let leaf = managed("db", erring(message));
        let mut cluster = Cluster::patient(&[&leaf]);
        let (failing, passing) = (
            format!("failing {cause} Platform Instance/db"),
            format!("progressing {cause} Nobody Instance/db"),
        );
        assert_eq!(&cluster.verdict(&leaf, 1), if may_pass { &passing } else { &failing });
        assert_eq!(cluster.tree(&leaf, &[], 1).due.is_some(), may_pass);
        assert_eq!(cluster.verdict(&leaf, 2), failing);
    }
}

#[test]
fn its_time_runs_from_when_the_last_sibling_became_ready() {
    for (message, cause) in [(ABSENT, "not-found-dependency"), (CREDENTIALS, "credentials")] {
        let (role, server) = (managed("role", erring(message)), managed("server", creating("")));
        let root = composite("db", creating("Unready resources: role, server"), &[&role, &server]);
        let mut cluster = Cluster::patient(&[&root, &role, &server]);
        let (failing, passing) = (
            format!("failing {cause} Platform Instance/role"),
            format!("progressing {cause} Nobody Instance/role"),
        );
        assert_eq!(cluster.verdict(&root, 15), passing);
        // The server may be waiting for the role.
        assert_eq!(cluster.verdict(&root, 30), failing);
        cluster.write(&managed("server", since(ready(), 15)), 15);
        assert_eq!(cluster.verdict(&root, 16), passing);
        assert_eq!(cluster.verdict(&root, 17), failing);
    }
}

#[test]
fn lost_credentials_of_a_resource_at_rest_fail_at_once() {
    let lost = [since(erring(CREDENTIALS), 600), vec![condition("Ready=True", "")]].concat();
    let (role, server) = (managed("role", lost), managed("server", ready()));
    let root = composite("db", ready(), &[&role, &server]);
    let mut cluster = Cluster::patient(&[&root, &server]);
    cluster.write(&role, 600);
    assert_eq!(cluster.verdict(&root, 600), "failing credentials Platform Instance/role");
}

#[test]
fn a_blocked_deletion_needs_nobody_while_siblings_go_and_for_a_while_after() {
    let (vpc, subnet) =
        (deleted(managed("vpc", erring(IN_USE))), deleted(managed("subnet", ready())));
    let root = composite("gone", Vec::new(), &[]);
    let mut cluster = Cluster::patient(&[&vpc, &subnet]);
    let (passing, lasting) = (
        "deleting deletion-blocked Nobody Instance/vpc",
        "deleting deletion-blocked Platform Instance/vpc",
    );
    assert_eq!(told(&cluster.tree(&root, &[&vpc, &subnet], 45).status), passing);

    cluster.answer(&subnet, Found::Missing);
    let tree = Tree { shrank_at: Some(at(45)), ..cluster.tree(&root, &[&vpc, &subnet], 45) };
    let settings = health_settings();
    let told = |minute| told(&Judge::new(&settings, None, at(minute)).judge(tree.clone()).status);
    assert_eq!([told(46), told(47)], [passing, lasting]);
}

#[test]
fn tries_that_fail_and_succeed_in_turn_fail_in_the_end() {
    let unready = vec![condition("Ready=False/Creating", "")];
    let leaf = managed("db", [since(erring(ABSENT), 120), unready].concat());
    let mut cluster = Cluster::patient(&[]);
    cluster.write(&leaf, 120);
    assert_eq!(cluster.verdict(&leaf, 120), "failing not-found-dependency Platform Instance/db");
}
