//! The words of a request's branch, commit, pull request and comment.
//!
//! Forges act on mentions, closing keywords and lines that begin with a slash. So free text stays
//! out of titles and commit messages, and stands in a pull request only inside a code block.

use serde_json::Value;

use crate::catalog::looks_like_credential;
use crate::manifest::{self, Difference};
use crate::markdown::{section, shortened};
use crate::model::{
    Action, Change, Diagnosis, Fault, Phase, PolicyDecision, Principal, Request, RequestId,
    RequiredApproval, WhoActs,
};
use crate::policy::RISKS;

/// In characters. GitHub refuses a body of 65,536, and these and the limit of a section keep it well below.
const ROOM_FOR_FIELDS: usize = 16_000;
const LONGEST_VALUE: usize = 200;

pub fn branch_name(request: &Request) -> String {
    let subject =
        request.changes.first().map(|it| format!("{}-{}", it.resource.kind(), it.resource.name));
    let subject: String = subject.unwrap_or_default().chars().take(60).collect();
    format!("claimdesk/{subject}-{}", request.id.tail())
}

pub fn commit_message(request: &Request) -> String {
    // An id comes from an issuer. As one word it can neither close an issue nor add a trailer.
    let trailer = |key, who: &Principal| {
        let id = who.id.replace(|c: char| c.is_whitespace() || c.is_control(), "_");
        format!("Claimdesk-{key}: {}\n", id.replace('#', "_").trim_start_matches('@'))
    };
    let actor = request.actor.iter().map(|it| trailer("Actor", it));
    let others = request.revision.amended_by.iter().map(|it| trailer("Amended-By", it));
    // A status and a review belong to a commit, so no two revisions may have the same.
    let number = request.revision.number;
    let revision = (number > 1).then(|| format!("Claimdesk-Revision: {number}\n"));
    let trailers: String = actor.chain(others).chain(revision).collect();
    format!("{}\n\n{}{}\n{trailers}", request.title(), RequestId::TRAILER, request.id)
}

pub fn pull_request_body(request: &Request, request_url: &str) -> String {
    let revision = &request.revision;
    let (risks, remarks): (Vec<_>, Vec<_>) =
        revision.warnings.iter().partition(|it| RISKS.contains(&it.code));
    let listed =
        |faults: Vec<&Fault>| faults.iter().map(|it| format!("{it}\n")).collect::<String>();
    let mut asker = match &request.actor {
        Some(actor) if actor.is(&request.requester) => {
            format!("the agent {}, on its own", actor.id)
        }
        Some(actor) => format!("the agent {}, for {}", actor.id, request.requester.id),
        None => request.requester.id.clone(),
    };
    asker.extend(revision.amended_by.iter().map(|it| format!("\namended by {}", it.id)));

    let mut body = section("⚠️ Risk", &listed(risks));
    body += &section("Requested by", &asker);
    body += &section("Reason", revision.reason.as_deref().unwrap_or_default());
    let cost = revision.cost.as_ref().filter(|it| it.currency.is_some());
    body += &section("Estimated cost", &cost.map(ToString::to_string).unwrap_or_default());
    body += &section("Policies", &policies(&request.approvals.decision));
    let room = ROOM_FOR_FIELDS / request.changes.len().max(1);
    body.extend(request.changes.iter().map(|change| fields(change, room)));
    body += &section("In the cloud", &previews(&request.changes));
    body += &section("Files", &files(request));
    body += &section("Warnings", &listed(remarks));
    if revision.needs_review {
        body += "**This needs a person's review, for a reason given above.**\n\n";
    }
    body + &format!(
        "Claimdesk follows this past the merge: [request {}]({request_url})\n",
        request.id
    )
}

fn policies(PolicyDecision { required, auto_merge }: &PolicyDecision) -> String {
    let approved =
        required.iter().filter_map(|RequiredApproval { policy, message, approved_by, .. }| {
            Some(format!("{policy}: {message}; approved by {}\n", approved_by.as_ref()?))
        });
    approved
        .chain(auto_merge.iter().map(|it| format!("{it}: it merges with no review\n")))
        .collect()
}

/// Those that lose a part come first, in case the text is cut short.
fn previews(changes: &[Change]) -> String {
    let mut previews =
        Vec::from_iter(changes.iter().filter_map(|it| Some((&it.resource, it.public_preview()?))));
    previews.sort_by_key(|(_, it)| it.losses().next().is_none());
    match &previews[..] {
        [(_, only)] if changes.len() == 1 => only.describe(false),
        _ => previews.iter().map(|(id, it)| format!("{id}:\n{}\n", it.describe(false))).collect(),
    }
}

fn files(request: &Request) -> String {
    request.files.iter().map(|it| format!("{} {}\n", it.action, it.path)).collect()
}

/// Each field with its old and its new value, as it is rendered.
fn fields(change: &Change, room: usize) -> String {
    let Change { resource, old, new, .. } = change;
    let is_named_in_heading = |it: &Difference| {
        ["kind", "metadata.name", "metadata.namespace"].contains(&it.field.to_string().as_str())
    };
    let shown = |value: &Value| match value {
        Value::Null => "(not set)".to_owned(),
        value => shortened(&value.to_string(), LONGEST_VALUE),
    };
    let line = |Difference { field, old, new }| match change.action() {
        Action::Create => format!("{field}: {}\n", shown(new)),
        Action::Update => format!("{field}: {} → {}\n", shown(old), shown(new)),
        Action::Delete => format!("{field}: {}\n", shown(old)),
    };
    let differences = manifest::differences(old.as_ref().unwrap_or(&Value::Null), new);
    let delivery = change.source.delivery.iter().map(|it| format!("as {it} renders it:\n"));
    let lines: String = delivery
        .chain(differences.into_iter().filter(|it| !is_named_in_heading(it)).map(line))
        .collect();
    let heading = format!("{} `{resource}` on `{}`", change.action(), resource.control_plane);
    section(&heading, &shortened(&lines, room))
}

/// Where the request stands, from the merge on.
pub fn comment(request: &Request, request_url: &str, is_simulated: bool) -> String {
    let diagnosis = request.state.status().and_then(|it| it.diagnosis.as_deref());
    let diagnosis = diagnosis.filter(|it| it.who_acts != WhoActs::Nobody);
    let state = match request.phase() {
        Phase::Ready => "✅ Ready",
        Phase::Deleted => "✅ Deleted",
        Phase::Superseded => "Superseded by a later change",
        Phase::Syncing if diagnosis.is_some() => "❌ Merged, but it does not reach the cluster",
        Phase::Syncing => "⏳ Merged, and on its way to the cluster",
        Phase::Deleting if diagnosis.is_some() => "❌ The deletion is stuck",
        Phase::Deleting => "⏳ Being deleted",
        _ if diagnosis.is_some() => "❌ Not ready",
        _ => "⏳ On the cluster, and being provisioned",
    };
    let remark = if is_simulated { " (simulated)" } else { "" };
    let details = diagnosis.map(details).unwrap_or_default();
    format!("**{state}**{remark}\n\n{details}[Request {}]({request_url})\n", request.id)
}

fn details(diagnosis: &Diagnosis) -> String {
    let who = match diagnosis.who_acts {
        WhoActs::Requester => "the requester",
        _ => "the platform team",
    };
    let Diagnosis { summary, cause, resource, message, field, fix, .. } = diagnosis;
    let field = field.as_ref().map(|it| format!("field: {it}\n")).unwrap_or_default();
    let facts =
        format!("{summary}\n\ncause: {cause}\nwho acts: {who}\nobject: {resource}\n{field}");
    // What a forge has once shown cannot be taken back.
    let message = if looks_like_credential(message).is_some() { "" } else { message };
    let fix = fix.as_ref().map_or("", |it| &it.summary);
    [section("Diagnosis", &facts), section("Message", message), section("Proposed fix", fix)]
        .concat()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::{Caller, Code, Preview, ResourceId, Revision, Target};

    fn request(id: &str, changes: usize, text: &str) -> Request {
        let who = Principal { id: id.into(), name: None, email: None, groups: Vec::new() };
        let caller = Caller { requester: who.clone(), actor: Some(who), expires: None };
        let change = Change {
            resource: ResourceId::from_segments(
                &"prod".into(),
                &"cache.example.com".into(),
                &"n".repeat(63),
                &"a".repeat(63),
            ),
            owner: None,
            old_owner: None,
            path: "a.yaml".into(),
            old: None,
            new: (0..3).map(|n| (n.to_string(), json!(shortened(text, 300)))).collect(),
            ranges: Vec::new(),
            unique: Vec::new(),
            references: Vec::new(),
            handover: None,
            source: Default::default(),
            preview: Some(Preview::absent(text)),
        };
        let warnings = [Code::Shrinks, Code::StaleView]
            .map(|code| vec![Fault::new("", code, text); 10])
            .concat();
        let revision = Revision { reason: Some(text.into()), warnings, ..Revision::default() };
        let target = Target { repository: "claims".into(), branch: "main".into() };
        Request::new(
            &caller,
            target,
            revision,
            vec![change; changes],
            Vec::new(),
            crate::model::now(),
        )
    }

    #[test]
    fn the_largest_request_fits_in_a_body() {
        for text in ["`", "\n", "é"].map(|it| it.repeat(4000)) {
            let body = pull_request_body(&request("a", 100, &text), "https://example.com");
            assert!(body.chars().count() < 65_536, "{}", body.chars().count());
        }
    }

    #[test]
    fn a_message_with_a_credential_stays_off_the_forge() {
        let shown = |message: &str| {
            details(&Diagnosis {
                message: message.into(),
                ..Diagnosis::of(&"A/b", "unknown", WhoActs::Platform, "fails")
            })
        };
        assert!(shown("cannot reach postgres://db").contains("cannot reach"));
        assert!(!shown("cannot reach postgres://app:Tr0ub4dor3@db").contains("cannot reach"));
    }

    #[test]
    fn an_id_adds_nothing_to_a_commit() {
        let message = commit_message(&request("@all fixes #1\nSigned-off-by: x", 1, ""));
        assert!(
            message.ends_with("\nClaimdesk-Actor: all_fixes__1_Signed-off-by:_x\n"),
            "{message}"
        );
    }
}
