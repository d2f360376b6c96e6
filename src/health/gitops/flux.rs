//! Flux: a GitRepository fetches, and a Kustomization builds, applies and prunes.

use std::collections::HashMap;

use serde_json::Value;

use super::case::{Case, Verdict};
use super::coverage::{Reading, join};
use super::objects::GitOpsObjects;
use super::route::{Follows, Route, Tool, commit_in};
use super::sync_fault::{SyncFault, first_error, gist, is_object};
use crate::delivery::title_of;
use crate::model::{ResourceId, items, text};

pub fn routes(objects: &GitOpsObjects) -> impl Iterator<Item = Route<'_>> {
    let repositories = objects
        .git_repositories
        .iter()
        .map(|it| (["namespace", "name"].map(|key| text(&it["metadata"][key])), it.as_ref()));
    let repositories: HashMap<_, _> = repositories.collect();
    objects.kustomizations.iter().filter_map(move |object| {
        let (spec, status) = (&object["spec"], &object["status"]);
        let named = &spec["sourceRef"];
        let artifact = Route {
            tool: Tool::Flux,
            object,
            source: &Value::Null,
            url: None,
            follows: Follows::DefaultBranch,
            folder: join("", text(&spec["path"])),
            reading: Reading::Opaque,
            is_local: spec["kubeConfig"].is_null(),
            fetched: commit_in(&status["lastAppliedOriginRevision"]),
            attempted: None,
        };
        if named["kind"] != "GitRepository" {
            return Some(artifact);
        }
        let namespace = named["namespace"].as_str().or(object["metadata"]["namespace"].as_str())?;
        let source = *repositories.get(&[namespace, text(&named["name"])])?;
        // In the order of their precedence.
        let keys = ["commit", "name", "semver", "tag", "branch"];
        let mut names = keys.map(|key| text(&source["spec"]["ref"][key])).into_iter();
        Some(Route {
            source,
            url: source["spec"]["url"].as_str(),
            follows: Follows::Named(names.find(|it| !it.is_empty()).unwrap_or("master")),
            reading: Reading::Kustomized,
            fetched: commit_in(&source["status"]["artifact"]["revision"]),
            attempted: commit_in(&status["lastAttemptedRevision"]),
            ..artifact
        })
    })
}

/// The group, kind, namespace and name of all that it has applied.
pub fn inventory(object: &Value) -> impl Iterator<Item = [&str; 4]> {
    items(&object["status"]["inventory"]["entries"]).filter_map(|entry| {
        let (namespace, rest) = text(&entry["id"]).split_once('_')?;
        let (rest, kind) = rest.rsplit_once('_')?;
        let (name, group) = rest.rsplit_once('_')?;
        Some([group, kind, namespace, name])
    })
}

pub fn ready(object: &Value) -> &Value {
    items(&object["status"]["conditions"]).find(|it| it["type"] == "Ready").unwrap_or(&Value::Null)
}

pub fn judge(case: &Case) -> Verdict {
    by_settings(case).or_else(|| by_source(case)).unwrap_or_else(|| by_last_run(case))
}

/// What is certain before Flux has even seen the commit.
fn by_settings(case: &Case) -> Option<Verdict> {
    let Case { route, merged, .. } = case;
    let spec = &route.object["spec"];
    let marked = |key, value| merged.live.is_some_and(|live| is_marked(live, key, value));
    if spec["suspend"] == true {
        Some(case.fault(SyncFault::Suspended, format!("{route} is suspended."), ""))
    } else if marked("reconcile", "disabled") || marked("ssa", "Ignore") {
        let summary = format!("{} is annotated so that Flux leaves it alone.", merged.resource);
        Some(case.fault(SyncFault::Suspended, summary, ""))
    } else if !merged.is_deletion() {
        None
    } else if spec["prune"] != true {
        Some(case.prune_off("its spec.prune is off"))
    } else if marked("prune", "disabled") {
        Some(case.prune_off("the object has kustomize.toolkit.fluxcd.io/prune: disabled"))
    } else {
        (!case.has_folder).then(|| Verdict::Held(case.folder_gone()))
    }
}

fn by_source(case: &Case) -> Option<Verdict> {
    let source = case.route.source;
    let (name, message) = (title_of(source), text(&ready(source)["message"]));
    if case.includes_merge(case.route.fetched) {
        None
    } else if source["spec"]["suspend"] == true {
        Some(Verdict::Held(SyncFault::Suspended.at(source, format!("{name} is suspended."), "")))
    } else if ready(source)["status"] == "False" {
        let summary = format!("{name} cannot be fetched.");
        Some(Verdict::Held(SyncFault::SourceFailing.at(source, summary, message)))
    } else {
        Some(case.waiting_to("fetch"))
    }
}

fn by_last_run(case: &Case) -> Verdict {
    let Case { route, merged, .. } = case;
    let ready = ready(route.object);
    let message = text(&ready["message"]);
    let passing = |sync_fault: SyncFault, what: &str| {
        // A dependency is named in its own spec. Of the files, any may be quoted.
        let which = if sync_fault == SyncFault::Dependency {
            format!(": {}", gist(message))
        } else {
            String::new()
        };
        let summary = format!("{route} has long been waiting for {what}{which}.");
        let waiting_for = format!("{what} of {route}{which}");
        Verdict::Held(
            merged.after_grace_period(waiting_for, sync_fault.at(route.object, summary, message)),
        )
    };
    match text(&ready["reason"]) {
        // These end a run before it notes the revision.
        "DependencyNotReady" => passing(SyncFault::Dependency, "a dependency"),
        "ArtifactFailed" => passing(SyncFault::SourceFailing, "the files"),
        "AccessDenied" | "InvalidCELExpression" | "FeatureGateDisabled" => {
            case.blocked(None, message)
        }
        _ if !case.includes_merge(route.attempted) => case.waiting_to("apply"),
        "BuildFailed" => case.build_failing(message),
        // Every object is pruned that can be, and health is checked after all of that.
        "PruneFailed" => {
            own_part(merged.resource, message).map_or_else(|| applied(case), |it| case.refused(it))
        }
        "HealthCheckFailed" | "HealthCheckCanceled" => applied(case),
        _ if ready["status"] == "True" => applied(case),
        _ if ready["status"] == "False" => match own_part(merged.resource, message) {
            Some(own) => case.refused(own),
            None => case.blocked(message.split(' ').next().filter(|it| is_object(it)), message),
        },
        _ => still_failing(case).unwrap_or_else(|| case.waiting_to("apply")),
    }
}

/// Each new attempt wipes the error of the last, which is no reason to call the fault mended.
fn still_failing(case: &Case) -> Option<Verdict> {
    let last = case.merged.last_diagnosis?;
    let of_a_run =
        [SyncFault::BuildFailing, SyncFault::Blocked, SyncFault::Refused, SyncFault::InUse];
    let is_of_a_run = of_a_run.iter().any(|it| last.rule == Some(it.rule()));
    is_of_a_run.then(|| Verdict::Held(last.clone().into()))
}

fn applied(case: &Case) -> Verdict {
    let Case { route, merged, .. } = case;
    let is_listed = inventory(route.object).any(|it| merged.is(it));
    match (merged.is_deletion(), is_listed) {
        (true, false) => case.prune_off("it no longer tracks it, so it has to be deleted by hand"),
        (false, false) => Verdict::LeftOut,
        (_, true) => Verdict::Delivered,
    }
}

/// What a message says of our object, which Flux calls `Kind/namespace/name`.
pub fn own_part<'a>(resource: &ResourceId, message: &'a str) -> Option<&'a str> {
    let parts = [Some(resource.kind()), resource.namespace.as_deref(), Some(&resource.name)];
    let id = parts.into_iter().flatten().collect::<Vec<_>>().join("/") + " ";
    let lower = message.to_ascii_lowercase();
    let mut starts = lower.match_indices(&id).map(|(at, _)| at);
    let start = starts.find(|at| !lower[..*at].ends_with(char::is_alphanumeric))?;
    Some(first_error(&message[start..]))
}

fn is_marked(object: &Value, key: &str, value: &str) -> bool {
    let key = format!("kustomize.toolkit.fluxcd.io/{key}");
    let marks = ["annotations", "labels"].map(|it| text(&object["metadata"][it][&key]));
    marks.iter().any(|it| it.eq_ignore_ascii_case(value))
}
