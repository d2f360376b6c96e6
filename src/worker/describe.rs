//! The words of a request's branch, commit and pull request.
//!
//! Forges act on mentions, closing keywords and lines that begin with a slash. So free text stays
//! out of titles and commit messages, and stands in a pull request only inside a code block.

use std::fmt::Write;

use crate::model::{Action, Request};

/// GitHub refuses a body of 65,536 characters.
const MOST_WARNINGS: usize = 20;

pub fn branch_name(request: &Request) -> String {
    let subject =
        request.changes.first().map(|it| format!("{}-{}", it.resource.kind(), it.resource.name));
    let subject: String = subject.unwrap_or_default().chars().take(60).collect();
    format!("claimdesk/{subject}-{}", request.id.tail())
}

pub fn commit_message(request: &Request) -> String {
    let mut message = format!("{}\n\nClaimdesk-Request: {}\n", request.title(), request.id);
    if let Some(actor) = &request.actor {
        // An agent's id comes from the operator or the issuer, and is one line.
        let _ = writeln!(message, "Claimdesk-Actor: {}", actor.id);
    }
    message
}

pub fn pull_request_body(request: &Request, request_url: &str) -> String {
    let mut body = String::new();
    for change in &request.changes {
        let verb = if change.action() == Action::Create { "Create" } else { "Update" };
        let _ =
            writeln!(body, "- {verb} `{}` on `{}`", change.resource, change.resource.control_plane);
    }
    let asker = match &request.actor {
        Some(actor) => format!("the agent {}, for {}", actor.id, request.requester.id),
        None => request.requester.id.clone(),
    };
    body += &section("Requested by", &asker);
    if let Some(reason) = &request.revision.reason {
        body += &section("Reason", reason);
    }
    let warnings = request.revision.warnings.iter().take(MOST_WARNINGS);
    let warnings: Vec<String> =
        warnings.map(|it| it.to_string().chars().take(1000).collect()).collect();
    if !warnings.is_empty() {
        body += &section("Warnings", &warnings.join("\n"));
    }
    if request.revision.needs_review {
        body += "\n**A validation rule could not be evaluated. Check it before you merge.**\n";
    }
    let _ = write!(
        body,
        "\nClaimdesk follows this until it is ready: [request {}]({request_url})\n",
        request.id
    );
    body
}

/// `text` in a fence that it cannot close, with no line of it at the margin.
fn section(heading: &str, text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest_run.max(2) + 1);
    let text = text
        .replace("\r\n", "\n")
        .replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), " ");
    let lines: String = text.lines().map(|line| format!(" {line}\n")).collect();
    format!("\n**{heading}**\n\n{fence}text\n{lines}{fence}\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn free_text_cannot_leave_its_block() {
        let shown = section("Reason", "closes #1\r\n````\r/merge\n@all");
        assert_eq!(shown, "\n**Reason**\n\n`````text\n closes #1\n ```` /merge\n @all\n`````\n");
    }
}
