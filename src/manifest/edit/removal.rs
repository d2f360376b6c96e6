//! Taking one document out of a file.

use std::ops::Range;

use serde_json::Value;

use super::editor::Editor;
use super::error::EditError;
use super::matching::{holds, position_of};
use crate::manifest::document::{Document, read, read_packed};
use crate::model::Step;

/// The text without the document that equals `old`, or none if no other is left.
pub fn remove(text: &str, old: &Value) -> Result<Option<String>, EditError> {
    let documents = read(text.as_bytes())?;
    let target = position_of(old, &documents)?;
    let mut intended: Vec<_> = documents.iter().map(|it| &it.object).collect();
    intended.remove(target);
    if intended.is_empty() {
        return Ok(None);
    }

    let document @ Document { root, source, .. } = &documents[target];
    let packed = read_packed(text.as_bytes())?;
    let edited = match packed.iter().find_map(|list| Some((list, item_at(list, &root.span)?))) {
        Some((list, item)) => {
            let mut shorter = list.object.clone();
            shorter["items"].as_array_mut().map(|items| items.remove(item));
            Editor::new(list, false).run(&shorter)
        }
        None => Some(without_document(&source.text, &root.span)),
    };
    let byte_order_mark = &text[..text.len() - source.text.len()];
    let edited = edited.map(|edited| format!("{byte_order_mark}{edited}"));
    edited
        .filter(|it| holds(it, &intended))
        .map(Some)
        .ok_or_else(|| EditError::side_effect_of(document))
}

/// The place in a `List` of the item that was written at `span`.
fn item_at(list: &Document, span: &Range<usize>) -> Option<usize> {
    let (_, items) = list.root.child(&Step::Key("items".into()))?;
    items.items().iter().position(|item| item.span == *span)
}

/// A document goes with one `---` and with the comments above it. A comment that may be about the
/// whole file, or about the next document, stays.
fn without_document(text: &str, span: &Range<usize>) -> String {
    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let line_at = |offset| text[..offset].matches('\n').count();
    let first = line_at(span.start);
    let last = line_at(text[..span.end].trim_end().len());

    let is_separator =
        |line: &&str| line.split_whitespace().next() == Some("---") && line.starts_with('-');
    let is_tail =
        |line: &&&str| line.starts_with([' ', '\t']) || ["", "..."].contains(&line.trim());
    let mut end = last + 1 + lines.iter().skip(last + 1).take_while(is_tail).count();
    let start = lines[..=first].iter().rposition(is_separator).unwrap_or_else(|| {
        end += usize::from(lines.get(end).is_some_and(|next| next.trim() == "---"));
        let is_comment = |line: &&&str| line.starts_with('#');
        first - lines[..first].iter().rev().take_while(is_comment).count()
    });
    [&lines[..start], lines.get(end..).unwrap_or_default()].concat().concat()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn without_b(text: &str) -> Result<Option<String>, EditError> {
        remove(text, &json!({"b": [1]}))
    }

    #[test]
    fn a_document_goes_with_its_own_comments_and_no_other_byte() {
        for (text, left) in [
            ("a: 1\n---\n# b\nb: [1] # why\n  # more\n\n---\nc: 1\n", "a: 1\n---\nc: 1\n"),
            ("a: 1 # a\n--- # b\nb:\n- 1", "a: 1 # a\n"),
            ("# File\n\n# b\nb: [1]\n---\n# a\na: 1\n", "# File\n\n# a\na: 1\n"),
            ("# File\n---\nb: [1]\n...\n---\na: 1\n", "# File\n---\na: 1\n"),
            ("b: [1]\n# a\n---\na: 1\n", "# a\n---\na: 1\n"),
            ("\u{feff}b:\r\n  - 1\r\n---\r\na: é\r\n", "\u{feff}a: é\r\n"),
            ("a: |\n  ---\n--- {b: [1]}\n", "a: |\n  ---\n"),
            ("a: |-\n\n---\nb: [1]\n", "a: |-\n\n"),
            ("{\"b\": [1]}\n{\"a\": 1}\n", "{\"a\": 1}\n"),
            ("kind: List\nitems:\n- b: [1]\n- a: 1 # a\n", "kind: List\nitems:\n- a: 1 # a\n"),
            ("kind: List\nitems:\n- b: [1]\n---\na: 1\n", "kind: List\nitems: []\n---\na: 1\n"),
        ] {
            assert_eq!(without_b(text).unwrap().as_deref(), Some(left), "{text}");
        }
    }

    #[test]
    fn the_last_document_takes_the_file_with_it() {
        for text in ["# File\n---\nb: [1]\n---\n# The end\n", "kind: List\nitems: [b: [1]]\n"] {
            assert_eq!(without_b(text).unwrap(), None, "{text}");
        }
    }

    #[test]
    fn a_document_that_another_draws_on_stays() {
        let shared = without_b("kind: List\nitems:\n- b: &list [1]\n- a: *list\n");
        assert!(matches!(shared, Err(EditError::SharedValue)), "{shared:?}");
    }
}
