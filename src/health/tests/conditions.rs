//! One object at a time.

use super::*;

fn health(object: &Value) -> String {
    Cluster::of(&[object]).tree(object, &[], 0).status.health.to_string()
}

#[test]
fn conditions_count_at_the_current_generation_where_one_is_reported() {
    for (conditions, expected) in [
        (&[][..], "progressing"),
        (&[("Synced=True", 2), ("Ready=False", 2)], "progressing"),
        (&[("Synced=True", 2), ("Ready=True", 2)], "ready"),
        (&[("Synced=True", 0), ("Ready=True", 0)], "ready"),
        (&[("Synced=True", 2), ("Ready=True", 1)], "progressing"),
        (&[("Synced=True", 1), ("Ready=True", 0)], "progressing"),
        (&[("Synced=Unknown", 2), ("Ready=True", 2)], "progressing"),
        (&[("Synced=False", 1), ("Ready=False", 1)], "progressing"),
        (&[("Synced=False", 2), ("Ready=True", 1)], "failing"),
        (&[("Synced=False", 0), ("Ready=True", 0)], "failing"),
        (&[("Ready=False/ReconcileError", 0)], "failing"),
        (&[("Synced=True", 2), ("Ready=True", 0), ("LastAsyncOperation=False", 0)], "failing"),
        (&[("Synced=True", 2), ("Ready=True", 0), ("Unknown=False", 0)], "failing"),
        (
            &[("Synced=True", 2), ("Ready=True", 0), ("AsyncOperation=False/Ongoing", 0)],
            "progressing",
        ),
        (
            &[("Synced=True", 2), ("Ready=True", 0), ("UpToDate=False/UpdateRequested", 0)],
            "progressing",
        ),
        (
            &[("Synced=True", 2), ("Ready=True", 2), ("Responsive=False/WatchCircuitOpen", 2)],
            "ready",
        ),
        (&[("Synced=True", 2), ("Ready=True", 2), ("Test=False", 0), ("Custom=False", 0)], "ready"),
    ] {
        let written = conditions.iter().map(|(head, observed)| {
            with(
                condition(head, "hmm"),
                json!({"observedGeneration": (*observed > 0).then_some(observed)}),
            )
        });
        assert_eq!(health(&managed("db", written.collect())), expected, "{conditions:?}");
    }
}

#[test]
fn a_known_fault_counts_in_a_condition_of_any_type() {
    for head in
        ["Ready=False/Creating", "Provisioned=False", "Custom=Unknown/FatalError", "Stalled=True"]
    {
        let object = managed("db", vec![condition(head, QUOTA)]);
        assert_eq!(verdict(&[&object]), "failing quota Platform Instance/db", "{head}");
    }
    let waiting = managed("db", creating("Awaiting the first backup"));
    assert_eq!(verdict(&[&waiting]), "progressing unknown Nobody Instance/db");
}

#[test]
fn the_conditions_of_a_paused_or_deleted_object_are_frozen() {
    for (patch, expected) in [
        (json!({"metadata": {"annotations": {"crossplane.io/paused": "true"}}}), "paused"),
        (json!({"metadata": {"annotations": {"crossplane.io/paused": "True"}}}), "ready"),
        (json!({"spec": {"managementPolicies": []}}), "paused"),
        (
            json!({"status": {"conditions": [condition("Synced=False/ReconcilePaused", "")]}}),
            "paused",
        ),
        (json!({"metadata": {"deletionTimestamp": at(0)}}), "deleting"),
    ] {
        assert_eq!(health(&with(managed("db", ready()), patch.clone())), expected, "{patch}");
    }
}

#[test]
fn a_pending_creation_is_stuck_only_when_the_provider_says_so() {
    let marked =
        json!({"metadata": {"annotations": {"crossplane.io/external-create-pending": at(0)}}});
    assert_eq!(verdict(&[&with(managed("db", ready()), marked.clone())]), "ready");
    let stuck = erring(
        "cannot determine creation result - remove the crossplane.io/external-create-pending annotation if it is safe to proceed",
    );
    assert_eq!(
        verdict(&[&with(managed("db", stuck), marked)]),
        "failing create-result-unknown Platform Instance/db"
    );
}

#[test]
fn kinds_without_a_ready_condition_are_judged_by_what_they_have() {
    let rolled = |updated, available| json!({"replicas": 2, "updatedReplicas": updated, "availableReplicas": available, "readyReplicas": available});
    let says = |head| json!({"conditions": [condition(head, "hmm")]});
    let crashing =
        json!({"containerStatuses": [{"state": {"waiting": {"reason": "CrashLoopBackOff"}}}]});
    for (api_version, kind, status, expected) in [
        ("v1", "ConfigMap", json!(null), "ready"),
        ("rbac.authorization.k8s.io/v1", "Role", json!(null), "ready"),
        ("aws.m.upbound.io/v1beta1", "ProviderConfig", json!({"users": 3}), "ready"),
        ("apps/v1", "Deployment", rolled(2, 2), "ready"),
        ("apps/v1", "Deployment", rolled(1, 2), "progressing"),
        (
            "apps/v1",
            "Deployment",
            with(rolled(2, 2), json!({"observedGeneration": 1})),
            "progressing",
        ),
        ("apps/v1", "Deployment", says("Progressing=False/ProgressDeadlineExceeded"), "failing"),
        ("apps/v1", "StatefulSet", rolled(2, 2), "ready"),
        ("apps/v1", "StatefulSet", rolled(2, 1), "progressing"),
        ("apps/v1", "DaemonSet", json!(null), "progressing"),
        ("batch/v1", "Job", json!({"active": 1}), "progressing"),
        ("batch/v1", "Job", says("Complete=True"), "ready"),
        ("batch/v1", "Job", says("Failed=True"), "failing"),
        (
            "v1",
            "Pod",
            with(says("Ready=False/PodCompleted"), json!({"phase": "Succeeded"})),
            "ready",
        ),
        ("v1", "Pod", crashing, "failing"),
        ("v1", "PersistentVolumeClaim", json!({"phase": "Pending"}), "progressing"),
        ("v1", "Service", json!({"loadBalancer": {}}), "progressing"),
        ("v1", "Service", json!({"loadBalancer": {"ingress": [{"ip": "192.0.2.1"}]}}), "ready"),
        ("pkg.crossplane.io/v1", "Provider", says("Healthy=True"), "ready"),
        ("pkg.crossplane.io/v1", "Function", says("Healthy=False"), "failing"),
        (
            "apiextensions.crossplane.io/v1",
            "CompositionRevision",
            says("ValidPipeline=False"),
            "failing",
        ),
    ] {
        let patch = json!({"spec": {"replicas": 2, "type": "LoadBalancer"}, "status": status});
        let object =
            with(with(object(api_version, kind, "it", Vec::new()), json!({"status": null})), patch);
        assert_eq!(health(&object), expected, "{object}");
    }
}

#[test]
fn a_kind_with_no_status_blocks_no_composite_but_is_no_ready_root() {
    let policy = object("kyverno.io/v1", "Policy", "strict", Vec::new());
    assert_eq!(verdict(&[&composite("db", ready(), &[&policy]), &policy]), "ready");
    assert_eq!(verdict(&[&policy]), "progressing");
}
