//! Kinds that have no `Ready` condition, and tell in other ways or have nothing to tell.

use serde_json::Value;

use super::Condition;
use super::scalars::text;
use crate::model::ObjectRef;

const PLAIN_GROUPS: [&str; 4] = ["", "policy", "autoscaling", "batch"];
const CROSSPLANE_SETTINGS: [&str; 4] =
    ["Composition", "EnvironmentConfig", "DeploymentRuntimeConfig", "ImageConfig"];

/// None for a kind that is not known here.
pub(super) fn readiness(object: &Value, id: &ObjectRef) -> Option<bool> {
    let (spec, status) = (&object["spec"], &object["status"]);
    let count = |field: &str| status[field].as_i64().unwrap_or_default();
    let replicas = spec["replicas"].as_i64().unwrap_or(1);
    let holds = |kind: &str| {
        let mut conditions = status["conditions"].as_array().into_iter().flatten();
        conditions.any(|it| it["type"] == kind && it["status"] == "True")
    };
    Some(match (id.group(), id.kind.as_str()) {
        ("apps", "Deployment") => {
            count("updatedReplicas") >= replicas.max(count("replicas"))
                && count("availableReplicas") >= replicas
        }
        ("apps", "StatefulSet") => {
            let strategy = &spec["updateStrategy"];
            let held_back = strategy["rollingUpdate"]["partition"].as_i64().unwrap_or_default();
            let is_updated =
                strategy["type"] == "OnDelete" || count("updatedReplicas") >= replicas - held_back;
            is_updated && count("readyReplicas") >= replicas
        }
        ("apps", "ReplicaSet") => count("availableReplicas") >= replicas,
        ("apps", "DaemonSet") => {
            let done = count("updatedNumberScheduled").min(count("numberAvailable"));
            count("observedGeneration") > 0 && done >= count("desiredNumberScheduled")
        }
        ("batch", "Job") => holds("Complete"),
        ("", "Pod") => holds("Ready") || status["phase"] == "Succeeded",
        ("", "PersistentVolumeClaim") => status["phase"] == "Bound",
        ("", "Service") => {
            spec["type"] != "LoadBalancer" || status["loadBalancer"]["ingress"].get(0).is_some()
        }
        // An object with no group, such as one cut from a bug report, need not be built in.
        _ if id.api_version.is_empty() || status["conditions"].get(0).is_some() => return None,
        (group, _)
            if PLAIN_GROUPS.contains(&group)
                || group.ends_with(".k8s.io") && !group.ends_with("x-k8s.io") =>
        {
            true
        }
        (group, kind)
            if group.ends_with(".crossplane.io") && CROSSPLANE_SETTINGS.contains(&kind) =>
        {
            true
        }
        (_, "ProviderConfig" | "ClusterProviderConfig" | "ProviderConfigUsage") => true,
        _ => return None,
    })
}

/// A pod tells of a bad image or a crash only in its containers' states.
pub(super) fn container_faults(object: &Value) -> impl Iterator<Item = Condition> {
    let lists = ["initContainerStatuses", "containerStatuses"].map(|it| &object["status"][it]);
    lists.into_iter().filter_map(Value::as_array).flatten().filter_map(|container| {
        let waiting = &container["state"]["waiting"];
        let reason =
            text(&waiting["reason"]).filter(|it| it.contains("Err") || it.ends_with("BackOff"))?;
        Some(Condition {
            kind: "ContainerError".into(),
            status: "True".into(),
            message: waiting["message"].as_str().unwrap_or_default().into(),
            reason: reason.into(),
            last_transition_time: None,
            outdated: false,
        })
    })
}
