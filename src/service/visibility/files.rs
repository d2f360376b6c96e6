//! A changed file, for a caller who may read the request's resources and perhaps nothing else.

use std::collections::HashSet;

use serde_json::Value;

use crate::delivery::{File, Kustomization};
use crate::model::{Action, Change, FileChange, kind_of};

pub fn withhold_others(file: &mut FileChange, changes: &[Change]) {
    // A reviewer's edit, of which no line is sure to be the request's own.
    if file.withheld {
        (file.diff, file.content) = Default::default();
        return;
    }
    // Nothing tells whose a comment is, and it may be a whole manifest.
    let has_comments = file.content.lines().any(|it| comment_in(it).is_some())
        || file.diff.lines().any(|it| comment_in(it.get(1..).unwrap_or_default()).is_some());
    let is_own = match file.action {
        Action::Create => true,
        Action::Update => {
            !has_comments && has_only_documents_of(&file.path, &file.content, changes)
        }
        Action::Delete => !has_comments,
    };
    if !is_own {
        (file.diff, file.content, file.withheld) = (own_lines(&file.diff), String::new(), true);
    }
}

/// Whether all that this text of a file says is the changes' own.
pub fn holds_only(path: &str, text: &str, changes: &[Change]) -> bool {
    text.lines().all(|it| comment_in(it).is_none()) && has_only_documents_of(path, text, changes)
}

/// Whether each document is the manifest or a patch of one of the resources.
fn has_only_documents_of(path: &str, text: &str, changes: &[Change]) -> bool {
    let is_own = |document: &Value| {
        let (metadata, kind) = (&document["metadata"], kind_of(document));
        changes.iter().any(|Change { resource, .. }| {
            let is_there = metadata["namespace"].is_null()
                || metadata["namespace"].as_str() == resource.namespace.as_deref();
            kind.as_deref() == Some(resource.product.as_str())
                && metadata["name"] == *resource.name
                && is_there
        })
    };
    let File { fault, documents, .. } = File::new(path, text.into());
    // Two without a namespace may be one name in two teams' overlays.
    !Kustomization::is_named(path)
        && fault.is_none()
        && (1..=changes.len()).contains(&documents.len())
        && documents.iter().all(|it| is_own(it))
}

/// Our edits are proved to change only the request's own values. So a line that they change is
/// the caller's, unless it has room for more than one value, or for a comment.
fn own_lines(diff: &str) -> String {
    let (header, hunks) = diff.split_at(diff.find("\n@@ ").map_or(diff.len(), |at| at + 1));
    let side =
        |sign| HashSet::<&str>::from_iter(hunks.lines().filter_map(|it| it.strip_prefix(sign)));
    // What a diff shows on both sides has only been moved past the edit.
    let moved = &side('-') & &side('+');
    let lines: Vec<_> = hunks.lines().collect();
    let mut shown = header.to_owned();
    for hunk in lines.chunk_by(|_, next| !next.starts_with("@@ ")) {
        let changed =
            hunk.iter().filter(|it| it.starts_with(['-', '+']) && !moved.contains(&it[1..]));
        let changed = changed.map(|it| comment_in(&it[1..]).map_or(*it, |at| it[..=at].trim_end()));
        let changed: Vec<_> = changed.filter(|it| !it[1..].trim().is_empty()).collect();
        if !changed.is_empty() && changed.iter().all(|it| has_one_value(&it[1..])) {
            hunk[..1].iter().chain(&changed).for_each(|line| shown.extend([line, "\n"]));
        }
    }
    shown
}

/// Where a comment may begin. Inside quotes it does not, which only withholds too much.
fn comment_in(line: &str) -> Option<usize> {
    let mut signs = line.match_indices('#').map(|(at, _)| at);
    signs.find(|&at| {
        line[..at].chars().next_back().is_none_or(|it| it.is_whitespace() || it == '\u{feff}')
    })
}

/// JSON that is laid out a value to a line has brackets and commas only at the ends.
fn has_one_value(line: &str) -> bool {
    let value = line.trim_matches([' ', '\t', '{', '}', '[', ']', ',']);
    // A lone carriage return, or an escaped line break in a patch, hides further lines.
    !value.contains(['{', '}', '[', ']', ',', '\r']) && !value.contains("\\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::manifest;

    fn shown(old: &str, new: &str) -> Vec<String> {
        let diff = own_lines(&manifest::diff("a.yaml", Some(old), new));
        assert!(diff.starts_with("--- a/a.yaml\n+++ "), "{diff}");
        diff.lines().skip(2).filter(|it| !it.starts_with("@@")).map(str::to_owned).collect()
    }

    #[test]
    fn only_lines_with_one_changed_value_are_shown() {
        for (old, new, expected) in [
            ("- theirs\n", "- theirs\n- own\n", &["+- own"][..]),
            ("size: 1 # theirs\r\n", "size: 2 # theirs\r\n", &["-size: 1", "+size: 2"]),
            ("# theirs\nown: 1\n---\nb: 1\n", "b: 1\n", &["-own: 1", "----"]),
            ("\u{feff}# theirs\nown: 1\n", "", &["-\u{feff}", "-own: 1"]),
            (
                "{\n \"size\": 1,\n \"b\": 1\n}\n",
                "{\n \"size\": 2,\n \"b\": 1\n}\n",
                &["- \"size\": 1,", "+ \"size\": 2,"],
            ),
            ("resources: [theirs]\n", "resources: [theirs, own]\n", &[]),
            ("[\n theirs\n]\n", "[\n theirs, own\n]\n", &[]),
            (
                "{\"items\":[{\"a\":\"theirs\"},{\"own\":1}]}",
                "{\"items\":[{\"a\":\"theirs\"}]}",
                &[],
            ),
            ("a: theirs\rown: 1\r", "a: theirs\rown: 2\r", &[]),
            ("patch: \"a: theirs\\nown: 1\"\n", "patch: |\n  a: theirs\n  own: 2\n", &[]),
            ("own: 1\ntheirs: 1\n", "own: 2\ntheirs: 1", &["-own: 1", "+own: 2"]),
        ] {
            assert_eq!(shown(old, new), expected, "{old:?}");
        }
    }
}
