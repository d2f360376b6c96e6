//! Following a request to its end.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::context::Context;
use super::resources::route;
use crate::client::api::Call;
use crate::client::arguments::{Proceeding, Timeout};
use crate::client::failure::{Exit, Failure, Result};
use crate::client::views::layout::word;
use crate::client::views::{requests, resources};
use crate::client::waiting::{Changes, Progress, Waiting};
use crate::client::wire::{Diagnosis, Reply, Request, Resource};
use crate::model::ResourceId;

/// Says where a request stands that a command has just made or moved, and follows it if asked to.
pub async fn conclude(
    context: &Context<'_>,
    request: Reply<Request>,
    how: &Proceeding,
) -> Result<()> {
    context.terminal.say(&requests::summary(&request))?;
    if how.wait {
        context.terminal.say("\n")?;
        return follow(context, &request.id, &how.timeout, request.json.clone()).await;
    }
    match request.done && !request.succeeded {
        true => Err(ended_badly(&request)),
        false => context.terminal.result(&request.json, String::new),
    }
}

pub async fn follow(
    context: &Context<'_>,
    id: &str,
    timeout: &Timeout,
    known: Value,
) -> Result<()> {
    let waiting = Waiting {
        terminal: context.terminal,
        changes: Changes::new(&context.api, json!({"request": id})),
        timeout: timeout.timeout,
        resume: format!("claimdesk wait {}{}", word(id), context.flags),
        known,
    };
    let (call, mut steps_told) = (Call::get(&["requests", id]), 0);
    let look = async |progress: &mut Progress| {
        let request = context.api.read::<Request>(&call).await?;
        progress.record = request.json.clone();
        for entry in request.timeline.iter().skip(steps_told) {
            progress.step(&requests::step(entry))?;
        }
        steps_told = request.timeline.len();
        judge(context, &request, progress).await
    };
    let record = waiting.until(look).await?;
    context.terminal.result(&record, String::new)
}

/// Whether it has ended well. It is an error if it has not, and will not by itself.
async fn judge(
    context: &Context<'_>,
    request: &Reply<Request>,
    progress: &mut Progress<'_>,
) -> Result<bool> {
    let changes = &request.effect.changes;
    if request.phase == "unchanged" {
        // That Git says so does not mean that it works, and a rerun of a pipeline must not think so.
        for change in changes.iter().filter(|it| it.action != "delete") {
            let resource = context.api.read::<Resource>(&route(&change.id, &[])).await?;
            match resource.diagnosis.as_ref().filter(|it| it.who_acts != "nobody") {
                _ if resource.health == "ready" => continue,
                Some(diagnosis) => {
                    let sentence = failing(context, &change.id, diagnosis);
                    return Err(Failure::about(
                        Exit::RefusedOrFailed,
                        request.json.clone(),
                        sentence,
                    ));
                }
                None => progress.is(resources::news(&resource)),
            }
            return Ok(false);
        }
    }
    if request.succeeded {
        for change in changes.iter().filter(|it| !it.unverified.is_empty()) {
            let fields = change.unverified.join(", ");
            progress.step(&format!("Nothing on the cluster confirms {fields} of {}", change.id))?;
        }
        return Ok(true);
    }
    if request.done {
        return Err(ended_badly(request));
    }
    let Some(wait) = &request.waiting_for else {
        progress.is(request.phase.clone());
        return Ok(false);
    };
    progress.is(format!("waiting for {}", wait.message));
    if !wait.needs_person {
        return Ok(false);
    }
    match fault_behind(context, request).await? {
        Some(sentence) => {
            Err(Failure::about(Exit::RefusedOrFailed, request.json.clone(), sentence))
        }
        None => Ok(false),
    }
}

/// Of the request itself, or of the regions and earlier requests that it waits for.
async fn fault_behind(context: &Context<'_>, request: &Request) -> Result<Option<String>> {
    let (mut awaited, mut seen) = (Vec::new(), HashSet::new());
    let mut fault = fault_of(context, request, &mut awaited);
    while fault.is_none()
        && let Some(id) = awaited.pop()
    {
        if !seen.insert(id.clone()) {
            continue;
        }
        match context.api.read::<Request>(&Call::get(&["requests", &id])).await {
            Ok(other) => fault = fault_of(context, &other, &mut awaited),
            // An earlier request may be another team's.
            Err(failure) if failure.exit == Exit::RefusedOrFailed => {}
            Err(failure) => return Err(failure),
        }
    }
    Ok(fault)
}

/// An approval may come at any moment, but a fault takes another request.
fn fault_of(context: &Context, request: &Request, awaited: &mut Vec<String>) -> Option<String> {
    let wait = request.waiting_for.as_ref().filter(|it| it.needs_person)?;
    match wait.kind.as_str() {
        "conflict" | "sync" | "crossplane" => {}
        "requests" => {
            awaited.extend(request.children.iter().map(|it| &it.id).chain(&request.after).cloned());
            return None;
        }
        _ => return None,
    }
    let mut diagnosed =
        request.effect.changes.iter().filter_map(|it| Some((&it.id, it.diagnosis.as_ref()?)));
    Some(match diagnosed.find(|(_, it)| it.who_acts != "nobody") {
        Some((id, diagnosis)) => failing(context, id, diagnosis),
        None => {
            format!("request {} cannot go on by itself: it waits for {}", request.id, wait.message)
        }
    })
}

fn failing(context: &Context, id: &ResourceId, diagnosis: &Diagnosis) -> String {
    let (summary, resource) = (diagnosis.summary.trim_end_matches('.'), resources::arguments(id));
    format!("{id} is not ready: {summary}; see: claimdesk why {resource}{}", context.flags)
}

fn ended_badly(request: &Reply<Request>) -> Failure {
    let why = request.timeline.last().map(|it| format!(": {}", it.message)).unwrap_or_default();
    let sentence = format!("the request has ended as {}{why}", request.phase);
    Failure::about(Exit::RefusedOrFailed, request.json.clone(), sentence)
}
