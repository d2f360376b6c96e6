//! Which objects make up a tree.

use super::*;

fn outline(objects: &[&Value]) -> Vec<String> {
    let tree = Cluster::of(objects).tree(objects[0], &[], 0);
    let line =
        |it: &Node| format!("{} {} {}", it.depth, it.id.namespace.as_deref().unwrap_or("-"), it.id);
    tree.nodes.iter().map(line).collect()
}

fn unscoped(object: Value) -> Value {
    with(object, json!({"metadata": {"namespace": null}}))
}

#[test]
fn a_claim_leads_to_a_composite_outside_its_namespace_and_on_to_either_shape() {
    let (near, far) = (unscoped(managed("near", ready())), managed("far", ready()));
    let mut nested = unscoped(composite("inner", ready(), &[&far]));
    nested["spec"]["crossplane"]["resourceRefs"][0]["namespace"] = json!("shop");
    let placeholder = json!({"apiVersion": "v1", "kind": "ConfigMap"});
    let [claim, composite] = claim(ready(), &[&near, &placeholder, &nested]);
    let objects = [&claim, &composite, &near, &nested, &far];
    assert_eq!(
        outline(&objects),
        [
            "0 shop Queue/orders",
            "1 - XQueue/orders-x7k2p",
            "2 - Instance/near",
            "2 - Database/inner",
            "3 shop Instance/far",
        ]
    );
    assert_eq!(verdict(&objects), "ready");
}

#[test]
fn a_namespaced_composite_reaches_no_other_namespace() {
    let foreign = with(managed("db", erring(QUOTA)), json!({"metadata": {"namespace": "bank"}}));
    let pointer = with(reference(&foreign), json!({"namespace": "bank"}));
    let own_fields = json!({"spec": {"resourceRef": pointer, "resourceRefs": [pointer], "crossplane": {"resourceRefs": [pointer]}}});
    let root = with(composite("db", ready(), &[]), own_fields);
    assert_eq!(outline(&[&root, &foreign]), ["0 shop Database/db", "1 shop Instance/db"]);
}

#[test]
fn a_claim_shows_nothing_of_a_composite_that_is_bound_to_another() {
    let leaf = unscoped(managed("db", erring(QUOTA)));
    let [claim, composite] = claim(ready(), &[&leaf]);
    let impostor = with(claim, json!({"metadata": {"namespace": "elsewhere"}}));
    assert_eq!(
        verdict(&[&impostor, &composite, &leaf]),
        "unknown unknown Platform XQueue/orders-x7k2p"
    );
}

#[test]
fn kinds_of_one_name_are_told_apart_by_their_group() {
    let eks = object("eks.aws.m.upbound.io/v1beta1", "Cluster", "main", ready());
    let rds = object("rds.aws.m.upbound.io/v1beta1", "Cluster", "main", erring(QUOTA));
    assert_eq!(verdict(&[&composite("a", ready(), &[&eks]), &eks, &rds]), "ready");
    assert_eq!(
        verdict(&[&composite("a", ready(), &[&eks, &rds]), &eks, &rds]),
        "failing quota Platform Cluster/main"
    );
}

#[test]
fn a_circle_ends_and_a_chain_too_deep_to_follow_is_not_ready() {
    let link = |own: usize, next: usize| {
        composite(&own.to_string(), ready(), &[&composite(&next.to_string(), ready(), &[])])
    };
    assert_eq!(outline(&[&link(0, 1), &link(1, 0)]).len(), 2);
    let chain: Vec<_> = (0..100).map(|it| link(it, (it + 1) % 100)).collect();
    assert_eq!(verdict(&Vec::from_iter(&chain)), "unknown unknown Platform Database/33");
}

#[test]
fn only_a_part_that_is_seen_to_be_well_lets_its_root_be_ready() {
    let leaf = managed("db", ready());
    let secret = object("v1", "Secret", "password", Vec::new());
    let root = composite("db", ready(), &[&leaf, &secret]);
    assert_eq!(verdict(&[&root, &leaf]), "ready");
    for (found, expected) in [
        (Found::Missing, "progressing"),
        (Found::NotServed, "progressing"),
        (Found::Loading, "unknown"),
        (Found::NotInDump, "unknown unknown Nobody Instance/db"),
        (
            Found::Unreadable("instances is forbidden".to_owned()),
            "unknown permission Platform Instance/db",
        ),
    ] {
        let mut cluster = Cluster::of(&[&root]);
        cluster.answer(&leaf, found);
        assert_eq!(cluster.verdict(&root, 0), expected);
    }
}

fn wrapper(manifest: &Value) -> Value {
    let both = json!({"spec": {"forProvider": {"manifest": manifest}}, "status": {"atProvider": {"manifest": manifest}}});
    with(object("kubernetes.m.crossplane.io/v1alpha1", "Object", "wrapper", ready()), both)
}

#[test]
fn an_object_is_no_better_than_what_it_wraps() {
    let stuck = vec![condition("Progressing=False/ProgressDeadlineExceeded", "hmm")];
    let wrapper = wrapper(&object("apps/v1", "Deployment", "web", stuck));
    assert_eq!(outline(&[&wrapper]), ["0 shop Object/wrapper", "1 shop Deployment/web"]);
    let verdict = verdict(&[&wrapper]);
    assert!(verdict.starts_with("failing") && verdict.ends_with("Deployment/web"), "{verdict}");
}

#[test]
fn no_data_is_kept() {
    let holding =
        |kind| with(object("v1", kind, "it", Vec::new()), json!({"data": {"url": "hunter2"}}));
    let mut differing = wrapper(&holding("Secret"));
    differing["status"]["atProvider"]["manifest"]["data"]["url"] = json!("hunter2-old");
    for object in [holding("ConfigMap"), wrapper(&holding("ConfigMap")), differing] {
        let kept = format!("{:?}", Object::read(&object, None, at(0)));
        assert!(!kept.contains("hunter2"), "{kept}");
        assert_eq!(verdict(&[&object]), "ready");
    }
}
