//! Plans and requests.

use console::style;
use itertools::Itertools;

use super::layout::{self, fault, field_change, labelled, state};
use crate::client::wire::{Change, Effect, FileChange, Request, RequiredApproval, TimelineEntry};

/// What it does in Git and in the cloud, what it costs, and who has to agree.
pub fn effect(effect: &Effect) -> String {
    if effect.files.is_empty() && effect.changes.iter().all(|it| it.fields.is_empty()) {
        return "Nothing changes: Git says this already.\n".to_owned();
    }
    let changes = effect.changes.iter().filter(|it| it.action != "update" || !it.fields.is_empty());
    let approval = match (&effect.approvals[..], &effect.auto_merge) {
        ([], Some(policy)) => format!("none, as policy {policy} says"),
        ([], None) => "a review by somebody else".to_owned(),
        (required, _) => required.iter().map(approval).join("; "),
    };
    let mut facts =
        vec![("Cost", effect.cost.as_ref().map(ToString::to_string)), ("Approval", Some(approval))];
    facts.extend(
        effect.warnings.iter().map(|it| ("Warning", Some(style(fault(it)).yellow().to_string()))),
    );
    effect.files.iter().map(diff).chain(changes.map(change)).chain([labelled(&facts)]).join("\n")
}

pub fn approval(
    RequiredApproval { policy, group, message, approved_by }: &RequiredApproval,
) -> String {
    let whose = group.as_deref().unwrap_or("anybody who may approve");
    let given = approved_by.as_ref().map(|it| format!(", given by {it}")).unwrap_or_default();
    format!("by {whose}{given} ({policy}: {message})")
}

fn diff(file: &FileChange) -> String {
    if file.withheld {
        return format!("{} changes, but has more than you may read\n", file.path);
    }
    if file.diff.is_empty() {
        return format!("{} the empty file {}\n", state(&file.action), file.path);
    }
    let coloured = |(at, line): (usize, &String)| {
        let styled = match line.chars().next() {
            _ if at < 2 => style(line).bold(),
            Some('+') => style(line).green(),
            Some('-') => style(line).red(),
            Some('@') => style(line).cyan(),
            _ => style(line),
        };
        format!("{styled}\n")
    };
    file.diff.iter().enumerate().map(coloured).collect()
}

/// The rendered object may change in other ways than its file does, so its fields are listed too.
fn change(change: &Change) -> String {
    let fields = change.fields.iter().filter(|_| change.action == "update").map(field_change);
    let preview = change.preview.as_ref().map(|it| it.describe(false)).unwrap_or_default();
    let part = |line: &str| match line.split_once(' ') {
        Some((action @ ("create" | "update" | "delete" | "orphan"), rest)) => {
            format!("  {} {rest}", state(action))
        }
        _ => format!("  {line}"),
    };
    let in_cloud = (!preview.is_empty()).then(|| "In the cloud:".to_owned());
    let details = fields.chain(in_cloud).chain(preview.lines().map(part));
    let heading = format!("{} {}\n", state(&change.action), style(&change.id).bold());
    details.fold(heading, |text, line| format!("{text}  {line}\n"))
}

fn requester(request: &Request) -> String {
    match &request.actor {
        Some(agent) if *agent != request.requester => {
            format!("{}, through {agent}", request.requester)
        }
        _ => request.requester.clone(),
    }
}

/// Where it stands.
pub fn summary(request: &Request) -> String {
    let mut facts = vec![
        ("Request", Some(request.id.clone())),
        ("Phase", Some(state(&request.phase))),
        ("Waits for", request.waiting_for.as_ref().map(|it| it.message.clone())),
        ("Pull request", request.pull_request.as_ref().map(|it| it.url.clone())),
    ];
    let children = request.children.iter();
    facts.extend(
        children
            .map(|it| ("Region", Some(format!("{} {} {}", it.region, state(&it.phase), it.id)))),
    );
    labelled(&facts)
}

/// All that an approval is about.
pub fn proposal(request: &Request) -> String {
    let facts = labelled(&[
        ("Requester", Some(requester(request))),
        ("Reason", request.reason.clone()),
        ("Digest", Some(request.digest.clone())),
    ]);
    format!("{}\n{facts}\n{}", style(&request.title).bold(), effect(&request.effect))
}

pub fn detail(request: &Request) -> String {
    let timeline: String = request.timeline.iter().map(|it| step(it) + "\n").collect();
    [proposal(request), timeline, summary(request)].join("\n")
}

pub fn step(entry: &TimelineEntry) -> String {
    format!("{}: {}", state(&entry.phase), entry.message)
}

pub fn list(width: Option<u16>, requests: &[Request]) -> String {
    if requests.is_empty() {
        return "No requests.\n".to_owned();
    }
    let row = |it: &Request| vec![it.id.clone(), it.phase.clone(), requester(it), it.title.clone()];
    layout::table(
        width,
        &["ID", "PHASE", "REQUESTER", "TITLE"],
        &requests.iter().map(row).collect_vec(),
    )
}
