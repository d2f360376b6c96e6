//! Which managed resources stand for one cloud resource, and which leave it behind.

use super::*;

fn node(patch: Value) -> Node {
    let named = json!({
        "metadata": {"annotations": {"crossplane.io/external-name": "orders"}},
        "spec": {
            "forProvider": {"region": "eu-west-1", "class": "small"},
            "providerConfigRef": {"kind": "ClusterProviderConfig", "name": "default"},
        },
    });
    let object = with(with(managed("db", ready()), named), patch);
    Cluster::of(&[&object]).tree(&object, &[], 0).nodes.remove(0)
}

#[test]
fn an_identity_is_a_name_in_one_place() {
    let usual = node(json!({})).identity().unwrap();
    for (patch, is_same) in [
        (json!({"metadata": {"name": "other", "namespace": "ads"}}), true),
        (json!({"spec": {"forProvider": {"class": "large"}}}), true),
        (
            json!({"apiVersion": "rds.aws.upbound.io/v1beta3", "metadata": {"namespace": null}, "spec": {"providerConfigRef": null}}),
            true,
        ),
        (json!({"kind": "Cluster"}), false),
        (json!({"metadata": {"annotations": {"crossplane.io/external-name": "stock"}}}), false),
        (json!({"spec": {"forProvider": {"region": "us-east-1"}}}), false),
        (json!({"spec": {"forProvider": {"resourceGroupName": "shop"}}}), false),
        (json!({"spec": {"providerConfigRef": {"name": "other"}}}), false),
        (json!({"spec": {"providerConfigRef": {"kind": "ProviderConfig"}}}), false),
        (json!({"spec": {"managementPolicies": ["Observe"]}}), false),
    ] {
        assert_eq!(node(patch.clone()).identity() == Some(usual), is_same, "{patch}");
    }
}

#[test]
fn the_clouds_own_id_counts_for_more_than_the_provider_config() {
    let identity = |config, account| {
        let arn = format!("arn:aws:rds:eu-west-1:{account}:db:orders");
        node(json!({"spec": {"providerConfigRef": {"name": config}}, "status": {"atProvider": {"arn": arn}}})).identity()
    };
    assert_eq!(identity("one", 1), identity("other", 1));
    assert_ne!(identity("one", 1), identity("one", 2));
}

#[test]
fn policies_say_whether_the_cloud_resource_stays() {
    for (spec, stays) in [
        (json!({}), false),
        (json!({"deletionPolicy": "Orphan"}), true),
        (json!({"deletionPolicy": "Orphan", "managementPolicies": ["*"]}), true),
        (json!({"deletionPolicy": "Orphan", "managementPolicies": ["Observe", "Delete"]}), false),
        (json!({"managementPolicies": ["Observe", "Create", "Update"]}), true),
    ] {
        assert_eq!(node(json!({"spec": spec})).is_orphaned_on_delete(), stays, "{spec}");
    }
}
