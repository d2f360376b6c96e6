//! What the chart renders, and what it refuses to.

use serde_json::{Value, json};

use super::helm::{Helm, NAME, the};
use super::items;
use crate::support::app::{SIMULATED, text, with};
use crate::support::cluster::Cluster;
use crate::support::eventually;

fn everything() -> Value {
    json!({
        "image": {"tag": "1.0", "pullSecrets": ["pull"]},
        "replicas": 3,
        "database": {"existingSecret": "database", "key": "uri"},
        "files": {"playbooks.yaml": "name: \"a\"\r\n"},
        "secrets": ["forge", "chat.example"],
        "policies": {"files": {"on.yaml": "name: é\n"}},
        "prices": {"file": "currency: EUR\n"},
        "rbac": {"apiGroups": ["a.example.com"], "extraRules": [{"apiGroups": [""], "resources": ["configmaps"]}]},
        "serviceAccount": {"annotations": {"a": "1"}},
        "service": {"ipv6": true, "annotations": {"a": "1"}},
        "ingress": {"enabled": true, "host": "desk.example.com", "className": "web", "tlsSecret": "tls"},
        "env": [{"name": "NO_PROXY", "value": "*"}],
        "podLabels": {"team": "123"},
        "podAnnotations": {"a": "true"},
        "nodeSelector": {"pool": "tools"},
        "tolerations": [{"operator": "Exists"}],
    })
}

#[tokio::test]
async fn the_api_server_takes_it_under_the_restricted_pod_security_level() {
    let Some(cluster) = Cluster::connect().await else { return };
    let namespace = cluster.fresh_namespace().await;
    let labels = json!({"pod-security.kubernetes.io/enforce": "restricted", "pod-security.kubernetes.io/warn": "restricted"});
    let restricted =
        json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"labels": labels}});
    cluster.apply(&format!("/api/v1/namespaces/{namespace}"), &restricted).await;
    let helm = Helm::in_namespace(&namespace).unwrap();

    for (values, present, absent) in [
        (json!({}), "PersistentVolumeClaim", "PodDisruptionBudget"),
        (everything(), "PodDisruptionBudget", "PersistentVolumeClaim"),
    ] {
        helm.run(&["lint", "--strict"], &values).unwrap();
        let objects = helm.render(&values);
        helm.dry_run(&objects).unwrap();
        the(&objects, present);
        assert!(objects.iter().all(|it| it["kind"] != absent));
        let pod = &the(&objects, "Deployment")["spec"]["template"]["spec"];
        assert_eq!(pod["containers"][0]["securityContext"]["readOnlyRootFilesystem"], true);
    }

    let as_root = helm.render(&json!({"podSecurityContext": {"runAsUser": 0}}));
    assert!(helm.dry_run(&as_root).unwrap_err().contains("PodSecurity"));
}

#[test]
fn it_runs_the_image_of_this_version() {
    let Some(helm) = Helm::in_namespace("default") else { return };
    let objects = helm.render(&json!({}));
    let container = &the(&objects, "Deployment")["spec"]["template"]["spec"]["containers"][0];
    assert_eq!(container["image"], concat!("claimdesk:", env!("CARGO_PKG_VERSION")));
}

#[test]
fn its_role_only_reads_and_never_reaches_secrets() {
    let Some(helm) = Helm::in_namespace("default") else { return };
    let objects = helm.render(&everything());
    let rules = items(&the(&objects, "ClusterRole")["rules"]);
    assert!(rules.iter().all(|it| it["verbs"] == json!(["get", "list", "watch"])));
    let in_core = rules.iter().filter(|it| items(&it["apiGroups"]).contains(&json!("")));
    let in_core: Vec<_> = in_core.flat_map(|it| items(&it["resources"])).map(text).collect();
    assert_eq!(in_core, ["namespaces", "events", "configmaps"]);
}

#[test]
fn it_may_read_what_delivers_and_has_room_to_render() {
    let Some(helm) = Helm::in_namespace("default") else { return };
    let objects = helm.render(&json!({}));
    let rules = items(&the(&objects, "ClusterRole")["rules"]);
    let has = |group: &str, resource: &str| {
        let mut own = rules.iter().filter(|it| it["apiGroups"] == json!([group]));
        own.any(|it| items(&it["resources"]).contains(&json!(resource)))
    };
    assert!(has("argoproj.io", "applicationsets") && has("helm.toolkit.fluxcd.io", "helmreleases"));
    assert!(!has("", "configmaps"));

    let pod = &the(&objects, "Deployment")["spec"]["template"]["spec"];
    let container = &pod["containers"][0];
    assert_eq!(container["resources"]["limits"]["memory"], "3Gi");
    assert!(
        items(&container["volumeMounts"]).contains(&json!({"name": "tmp", "mountPath": "/tmp"}))
    );
    assert!(items(&pod["volumes"]).contains(&json!({"name": "tmp", "emptyDir": {}})));
}

#[tokio::test]
async fn its_account_may_follow_the_named_config_maps_and_no_others() {
    let Some(cluster) = Cluster::connect().await else { return };
    let namespace = cluster.fresh_namespace().await;
    let helm = Helm::in_namespace(&namespace).unwrap();
    let values = json!({"rbac": {"configMaps": ["cluster-vars", "123"], "crossplaneView": false}});
    helm.run(&["install", "desk"], &values).unwrap();

    let account = format!("system:serviceaccount:{namespace}:{NAME}");
    let ask = |query: &str| {
        helm.kubectl(&["--as", &account, "get", "--raw", &format!("/api/v1/configmaps?{query}")])
    };
    eventually("the role", async || ask("fieldSelector=metadata.name=cluster-vars")).await;
    ask("fieldSelector=metadata.name=123&watch=true&timeoutSeconds=1").unwrap();
    for query in ["", "fieldSelector=metadata.name=other"] {
        assert!(ask(query).unwrap_err().contains("Forbidden"), "{query}");
    }
}

#[test]
fn values_that_cannot_work_or_would_widen_its_rights_are_refused_by_name() {
    let Some(helm) = Helm::in_namespace("default") else { return };
    let rule = |changes| {
        let rule = with(json!({"apiGroups": [""], "resources": ["pods"]}), changes);
        json!({"rbac": {"extraRules": [rule]}})
    };
    let postgres = |values| with(json!({"database": {"existingSecret": "a"}}), values);
    for (values, expected) in [
        (rule(json!({"resources": ["pods", "secrets"]})), "never reads Secrets"),
        (rule(json!({"resources": ["*"]})), "extraRules"),
        (rule(json!({"resources": ["pods/exec"]})), "extraRules"),
        (rule(json!({"apiGroups": ["*"]})), "extraRules"),
        (rule(json!({"verbs": ["delete"]})), "verbs"),
        (json!({"rbac": {"apiGroups": [""]}}), "apiGroups"),
        (json!({"rbac": {"apiGroups": ["*"]}}), "apiGroups"),
        (json!({"rbac": {"configMaps": ["*"]}}), "configMaps"),
        (json!({"rbac": {"configMaps": [""]}}), "configMaps"),
        (json!({"replicaCount": 2}), "replicaCount"),
        (json!({"replicas": 2}), "needs PostgreSQL"),
        (postgres(json!({"replicas": 2, "config": SIMULATED})), "the sandbox is for a single"),
        (postgres(json!({"config": SIMULATED})), "the built-in forge needs the volume"),
        (json!({"config": ""}), "--set-file config="),
        (json!({"config": "\u{feff}policies = ['mine']\r\n"}), "policies ="),
        (json!({"config": "# mine\n[database]\nurl.env = 'URL'"}), "[database]"),
        (json!({"policies": {"files": {"unread.txt": ""}}}), "unread.txt"),
        (json!({"ingress": {"enabled": true}}), "ingress.host"),
    ] {
        let refusal = helm.run(&["template", "desk"], &values).unwrap_err();
        assert!(refusal.contains(expected), "{values}: {refusal}");
    }
}
