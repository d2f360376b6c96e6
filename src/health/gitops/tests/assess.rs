use super::*;
use crate::model::Health::{self, Deleting, Failing, Paused, Progressing, Ready};

fn verdict(object: &Value) -> (Health, String) {
    let status = assess_gitops_object(object, &rules()).unwrap();
    (status.health, status.diagnosis.map(|it| it.cause).unwrap_or_default())
}

#[test]
fn an_application_is_judged_by_errors_then_by_its_sync() {
    let out_of_sync =
        |patch| with(application(json!({"status": {"sync": {"status": "OutOfSync"}}})), patch);
    let failed = json!({"status": {"operationState": {"phase": "Failed", "message": "no way"}}});
    let earlier = json!({"status": {"sync": {"revision": AFTER}, "operationState": {"syncResult": {"revision": BEFORE}}}});
    let unpruned = json!({"spec": {"syncPolicy": {"automated": {"prune": false}}}, "status": {"resources": [{"requiresPruning": true}]}});
    for (object, health, cause) in [
        (application(json!({})), Ready, ""),
        (application(erring("OrphanedResourceWarning", "one")), Ready, ""),
        (application(failed.clone()), Ready, ""),
        (application(json!({"status": null})), Progressing, ""),
        (
            application(json!({"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z"}})),
            Deleting,
            "",
        ),
        (application(erring("ComparisonError", "no way")), Failing, "gitops-render"),
        (application(erring("SyncError", "no way")), Failing, "gitops-apply"),
        (out_of_sync(json!({})), Progressing, ""),
        (out_of_sync(failed.clone()), Failing, "gitops-apply"),
        (out_of_sync(with(failed, earlier)), Progressing, ""),
        (out_of_sync(json!({"spec": {"syncPolicy": null}})), Paused, "gitops-apply"),
        (out_of_sync(unpruned), Failing, "deletion-blocked"),
    ] {
        assert_eq!(verdict(&object), (health, cause.to_owned()), "{object}");
    }
}

#[test]
fn a_flux_object_is_judged_by_its_ready_condition() {
    let outdated = json!({"metadata": {"generation": 2}, "status": {"conditions": [{"type": "Ready", "status": "True", "observedGeneration": 1}]}});
    for (patch, health, cause) in [
        (json!({}), Ready, ""),
        (outdated, Progressing, ""),
        (json!({"spec": {"suspend": true}}), Paused, "gitops-apply"),
        (ready("Unknown", "Progressing", ""), Progressing, ""),
        (ready("False", "DependencyNotReady", "no way"), Progressing, ""),
        (ready("False", "BuildFailed", "no way"), Failing, "gitops-render"),
        (ready("False", "ReconciliationFailed", "no way"), Failing, "gitops-apply"),
        (ready("False", "HealthCheckFailed", "no way"), Failing, "look-deeper"),
    ] {
        let object = kustomization(AFTER, patch);
        assert_eq!(verdict(&object), (health, cause.to_owned()), "{object}");
    }
    let source = git_repository(AFTER, ready("False", "URLInvalid", "no way"));
    assert_eq!(verdict(&source), (Failing, "gitops-render".to_owned()));
}

#[test]
fn namesakes_in_other_groups_are_left_alone() {
    let kustomizes =
        json!({"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization"});
    for object in [application(json!({"apiVersion": "example.com/v1"})), kustomizes, json!(7)] {
        assert_eq!(assess_gitops_object(&object, &rules()), None);
    }
}
