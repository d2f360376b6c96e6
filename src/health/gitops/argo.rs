//! Argo CD: an Application compares Git with the cluster, and syncs in an operation of its own.

use serde_json::Value;

use super::case::{Case, Verdict};
use super::coverage::{Reading, join};
use super::objects::GitOpsObjects;
use super::route::{Follows, Route, Tool, commit_in};
use super::sync_delay::SyncDelay;
use super::sync_fault::SyncFault;
use crate::model::{items, text};

/// How an error begins that arose before any file was read.
const ABOUT_FETCHING: [&str; 5] = [
    "failed to list refs",
    "unable to resolve",
    "failed to initialize repository",
    "failed to fetch",
    "failed to checkout",
];

pub fn routes(objects: &GitOpsObjects) -> impl Iterator<Item = Route<'_>> {
    objects.applications.iter().flat_map(|object| {
        let (spec, status) = (&object["spec"], &object["status"]);
        let results = [&status["sync"], &status["operationState"]["syncResult"]];
        let routes: Vec<_> = if let Some(sources) =
            spec["sources"].as_array().filter(|it| !it.is_empty())
        {
            let sources = sources.iter().enumerate();
            // One that has a `ref` and no path only lends its files to a chart.
            let sources = sources.filter(|(_, it)| it["ref"].is_null() || !it["path"].is_null());
            sources
                .map(|(at, it)| route(object, it, results.map(|it| &it["revisions"][at])))
                .collect()
        } else if let Some(dry) = spec["sourceHydrator"].get("drySource") {
            vec![Route { reading: Reading::Opaque, ..route(object, dry, [&Value::Null; 2]) }]
        } else {
            vec![route(object, &spec["source"], results.map(|it| &it["revision"]))]
        };
        routes.into_iter().filter(|it| it.source["chart"].is_null())
    })
}

fn route<'a>(
    object: &'a Value,
    source: &'a Value,
    [compared, synced]: [&'a Value; 2],
) -> Route<'a> {
    let destination = &object["spec"]["destination"];
    Route {
        tool: Tool::ArgoCd,
        object,
        source,
        url: Some(text(&source["repoURL"])),
        follows: match text(&source["targetRevision"]) {
            "" | "HEAD" => Follows::DefaultBranch,
            name => Follows::Named(name),
        },
        folder: join("", text(&source["path"])),
        reading: match source.get("directory") {
            Some(settings) => Reading::Directory(settings),
            None if source.get("plugin").or(source.get("helm")).is_some() => Reading::Opaque,
            None => Reading::Detected,
        },
        is_local: destination["name"] == "in-cluster"
            || text(&destination["server"]).starts_with("https://kubernetes.default.svc"),
        fetched: commit_in(compared),
        attempted: commit_in(synced),
    }
}

/// The group, kind, namespace and name of all that it manages, or still has to prune.
pub fn inventory(object: &Value) -> impl Iterator<Item = [&str; 4]> {
    items(&object["status"]["resources"]).map(identity)
}

pub fn identity(entry: &Value) -> [&str; 4] {
    ["group", "kind", "namespace", "name"].map(|key| text(&entry[key]))
}

pub fn is_automated(object: &Value) -> bool {
    let automated = &object["spec"]["syncPolicy"]["automated"];
    !automated.is_null() && automated["enabled"] != false
}

pub fn is_skipped(object: &Value) -> bool {
    object["metadata"]["annotations"]["argocd.argoproj.io/skip-reconcile"] == "true"
}

/// The last operation, if it has failed. One that is being retried still counts as running.
pub fn failed_operation(object: &Value) -> Option<&Value> {
    let operation = &object["status"]["operationState"];
    let is_retried = operation["retryCount"].as_u64().is_some_and(|it| it > 0);
    match text(&operation["phase"]) {
        "Failed" | "Error" => Some(operation),
        "Running" if is_retried => Some(operation),
        _ => None,
    }
}

pub fn failures(operation: &Value) -> impl Iterator<Item = &Value> {
    items(&operation["syncResult"]["resources"]).filter(|it| it["status"] == "SyncFailed")
}

pub fn judge(case: &Case) -> Verdict {
    by_settings(case).or_else(|| by_comparison(case)).unwrap_or_else(|| by_operation(case))
}

/// What is certain before Argo CD has even seen the commit.
fn by_settings(case: &Case) -> Option<Verdict> {
    let Case { route, merged, .. } = case;
    let policy = &route.object["spec"]["syncPolicy"];
    let is_running = route.object["status"]["operationState"]["phase"] == "Running";
    let is_generated = items(&route.object["metadata"]["ownerReferences"])
        .any(|it| it["kind"] == "ApplicationSet");
    let annotations = merged.live.map(|live| &live["metadata"]["annotations"]);
    let own_options = annotations.map_or("", |it| text(&it["argocd.argoproj.io/sync-options"]));
    // The object's own option comes before the Application's.
    let mut options = own_options.split(',').chain(items(&policy["syncOptions"]).map(text));
    let prune = options.find_map(|it| it.trim().strip_prefix("Prune="));

    if is_skipped(route.object) {
        Some(case.fault(SyncFault::Suspended, format!("{route} is marked skip-reconcile."), ""))
    } else if merged.is_deletion() && !case.has_folder && is_generated {
        let waiting_for = format!("the ApplicationSet to remove {route}");
        Some(Verdict::Held(merged.after_grace_period(waiting_for, case.folder_gone())))
    } else if !is_automated(route.object) && !is_running {
        let summary = format!("{route} has auto-sync off, so somebody has to sync it.");
        Some(case.fault(SyncFault::Suspended, summary, ""))
    } else if !merged.is_deletion() {
        None
    } else if is_automated(route.object) && policy["automated"]["prune"] != true {
        Some(case.prune_off("its automated.prune is off"))
    } else if let Some(option @ ("false" | "confirm")) = prune {
        Some(case.prune_off(&format!("the sync option Prune={option} is set")))
    } else {
        (!case.has_folder).then(|| Verdict::Held(case.folder_gone()))
    }
}

fn by_comparison(case: &Case) -> Option<Verdict> {
    let route = case.route;
    let conditions = items(&route.object["status"]["conditions"]);
    let mut errors = conditions.filter(|it| {
        matches!(text(&it["type"]), "ComparisonError" | "InvalidSpecError" | "UnknownError")
    });
    let has_merge = case.includes_merge(route.fetched);
    let Some(error) = errors.next() else {
        return (!has_merge).then(|| case.waiting_to("fetch"));
    };
    let message = text(&error["message"]);
    let lower = message.to_lowercase();
    // An error about an earlier commit may be one that ours mends.
    let lacks_folder =
        message.contains(&format!("{}: app path does not exist", text(&route.source["path"])));
    let is_outdated = (lacks_folder && case.has_folder) || (route.fetched.is_some() && !has_merge);
    Some(if ABOUT_FETCHING.iter().any(|it| lower.contains(it)) {
        let summary = format!("{route} cannot fetch the repository.");
        case.fault(SyncFault::SourceFailing, summary, message)
    } else if !lower.contains("generate manifest") {
        case.blocked(None, message)
    } else if is_outdated {
        case.waiting_to("fetch")
    } else {
        case.build_failing(message)
    })
}

fn by_operation(case: &Case) -> Verdict {
    let Case { route, merged, .. } = case;
    let status = &route.object["status"];
    let is_ours = |entry: &&Value| merged.is(identity(entry));
    match items(&status["resources"]).find(is_ours) {
        None if merged.is_deletion() => return case.prune_off("it does not track it"),
        None => return Verdict::LeftOut,
        Some(entry) if entry["status"] == "Synced" => return Verdict::Delivered,
        Some(_) => {}
    }
    if items(&status["conditions"])
        .any(|it| text(&it["message"]).contains("wipe out all resources"))
    {
        return case.prune_off("it is the last object, and automated.allowEmpty is off");
    }
    let Some(operation) = failed_operation(route.object) else { return case.waiting_to("apply") };
    if !case.includes_merge(route.attempted) {
        return match operation["phase"] == "Running" {
            true => Verdict::Held(SyncDelay::waiting(format!(
                "Argo CD to finish retrying an earlier commit for {route}"
            ))),
            false => case.waiting_to("apply"),
        };
    }
    match items(&operation["syncResult"]["resources"]).find(is_ours) {
        Some(own) if own["status"] == "SyncFailed" => case.refused(text(&own["message"])),
        Some(own) if own["status"] == "Synced" || own["status"] == "Pruned" => Verdict::Delivered,
        _ => match failures(operation).next() {
            Some(other) => {
                let parts = identity(other).into_iter().skip(1).filter(|it| !it.is_empty());
                case.blocked(Some(&parts.collect::<Vec<_>>().join("/")), text(&other["message"]))
            }
            None => case.blocked(None, text(&operation["message"])),
        },
    }
}
