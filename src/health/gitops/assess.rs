//! The health of a GitOps object by itself, with no change in mind.

use serde_json::Value;

use super::sync_fault::{SyncFault, gist, symptom, tidy};
use super::{argo, flux};
use crate::delivery::title_of;
use crate::health::Rules;
use crate::model::{Health, Status, items, text};

/// The condition types and reasons of what goes wrong before anything is applied.
const BEFORE_APPLYING: [&str; 5] =
    ["ComparisonError", "InvalidSpecError", "ArtifactFailed", "BuildFailed", "AccessDenied"];

/// The health of an Application, a Kustomization or a GitRepository; none for other objects.
pub fn assess_gitops_object(object: &Value, rules: &Rules) -> Option<Status> {
    let (group, _) = text(&object["apiVersion"]).split_once('/')?;
    let assess = match (group, text(&object["kind"])) {
        ("argoproj.io", "Application") => application,
        ("kustomize.toolkit.fluxcd.io", "Kustomization")
        | ("source.toolkit.fluxcd.io", "GitRepository") => flux_object,
        _ => return None,
    };
    let status = assess(object, rules);
    Some(match object["metadata"]["deletionTimestamp"].is_null() {
        true => status,
        false if status.health == Health::Failing => status,
        false => Health::Deleting.into(),
    })
}

fn application(object: &Value, rules: &Rules) -> Status {
    let status = &object["status"];
    if argo::is_skipped(object) {
        return with_sync_fault(
            object,
            Health::Paused,
            SyncFault::Suspended,
            "is marked skip-reconcile",
        );
    }
    // A failed operation stays on record after a later commit has made it needless.
    let is_past = |operation: &Value| {
        let (tried, compared) = (&operation["syncResult"], &status["sync"]);
        let differs = |key: &&str| !tried[*key].is_null() && tried[*key] != compared[*key];
        compared["status"] == "Synced"
            || (operation["phase"] != "Running" && ["revision", "revisions"].iter().any(differs))
    };
    let operation = argo::failed_operation(object).filter(|it| !is_past(it));
    let error = complaints(object).find(|it| it["type"] != "SyncError" || operation.is_none());
    if let Some(error) = error {
        return failing(object, rules, text(&error["type"]), text(&error["message"]));
    }
    if let Some(operation) = operation {
        let deepest = argo::failures(operation).next().unwrap_or(operation);
        return failing(object, rules, "SyncError", text(&deepest["message"]));
    }
    let keeps_deleted = object["spec"]["syncPolicy"]["automated"]["prune"] != true
        && items(&status["resources"]).any(|it| it["requiresPruning"] == true);
    match (text(&status["sync"]["status"]), text(&status["health"]["status"])) {
        ("OutOfSync", _) if !argo::is_automated(object) => with_sync_fault(
            object,
            Health::Paused,
            SyncFault::Suspended,
            "is out of sync, with auto-sync off",
        ),
        ("OutOfSync", _) if keeps_deleted => {
            let what = "keeps what Git no longer has, since automated.prune is off";
            with_sync_fault(object, Health::Failing, SyncFault::PruneOff, what)
        }
        (_, "Degraded") => failing(object, rules, "Degraded", text(&status["health"]["message"])),
        ("Synced", "Healthy" | "") => Health::Ready.into(),
        _ => Health::Progressing.into(),
    }
}

fn flux_object(object: &Value, rules: &Rules) -> Status {
    // Its conditions are frozen meanwhile.
    if object["spec"]["suspend"] == true {
        return with_sync_fault(object, Health::Paused, SyncFault::Suspended, "is suspended");
    }
    let ready = flux::ready(object);
    let observed = ready["observedGeneration"].as_i64();
    let is_current = observed.is_none() || observed >= object["metadata"]["generation"].as_i64();
    match complaints(object).min_by_key(|it| it["type"] != "Ready") {
        Some(it)
            if it["reason"] == "DependencyNotReady" || it["reason"] == "HealthCheckCanceled" =>
        {
            Health::Progressing.into()
        }
        Some(it) => failing(object, rules, text(&it["reason"]), text(&it["message"])),
        None if ready["status"] == "True" && is_current => Health::Ready.into(),
        None => Health::Progressing.into(),
    }
}

/// Argo CD's conditions have no status, and some of Flux's are bad when true.
fn complaints(object: &Value) -> impl Iterator<Item = &Value> {
    items(&object["status"]["conditions"]).filter(|it| match text(&it["type"]) {
        "Stalled" | "FetchFailed" => it["status"] == "True",
        "Reconciling" => false,
        other => other.ends_with("Error") || it["status"] == "False",
    })
}

fn failing(object: &Value, rules: &Rules, reason: &str, message: &str) -> Status {
    let mut diagnosis = rules.diagnose(&symptom(object, reason, &tidy(message)), None);
    message.clone_into(&mut diagnosis.message);
    if diagnosis.rule.is_none() {
        let is_early = BEFORE_APPLYING.contains(&reason) || object["kind"] == "GitRepository";
        let (cause, what) = match reason {
            "Degraded" | "HealthCheckFailed" => ("look-deeper", "has applied something unhealthy"),
            _ if is_early => ("gitops-render", "cannot get its manifests"),
            _ => ("gitops-apply", "cannot apply its manifests"),
        };
        diagnosis.cause = cause.to_owned();
        diagnosis.summary = match gist(message) {
            gist if gist.is_empty() => format!("{} {what}.", title_of(object)),
            gist => format!("{} {what}: {gist}.", title_of(object)),
        };
    }
    Status { health: Health::Failing, diagnosis: Some(diagnosis.into()) }
}

fn with_sync_fault(object: &Value, health: Health, sync_fault: SyncFault, what: &str) -> Status {
    Status {
        health,
        diagnosis: sync_fault.at(object, format!("{} {what}.", title_of(object)), "").diagnosis,
    }
}
