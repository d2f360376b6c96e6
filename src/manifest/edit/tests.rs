use serde_json::{Value, json};
use similar::{DiffTag, TextDiff};

use super::{EditError, edit};
use crate::manifest::node::Form;
use crate::manifest::tests::{Generator, corpus, document, objects};
use crate::manifest::write::Layout;
use crate::manifest::{Document, read, write};
use crate::model::{FieldPath, Step};

/// Applies a JSON Merge Patch to the last document.
fn patched(text: &str, patch: &Value) -> Result<String, EditError> {
    let old = objects(text).pop().unwrap();
    let mut new = old.clone();
    json_patch::merge(&mut new, patch);
    edit(text, &old, &new)
}

/// Checks each case as it stands, and as the second document of a file from Windows.
fn assert_edits(cases: &[(&str, Value, &str)]) {
    let from_windows = |text| format!("\u{FEFF}other:   1\n---\n{text}").replace('\n', "\r\n");
    for (before, patch, after) in cases {
        assert_eq!(patched(before, patch).unwrap(), *after);
        assert_eq!(patched(&from_windows(before), patch).unwrap(), from_windows(after));
    }
}

#[test]
fn a_value_changes_and_keeps_its_quotes_and_comment() {
    assert_edits(&[
        ("a:   1   # é\nb: yes\n", json!({"a": 2}), "a:   2   # é\nb: yes\n"),
        ("a: 'x'\nb: \"x\"\n", json!({"a": "it's", "b": "z"}), "a: 'it''s'\nb: \"z\"\n"),
        ("a: x\n", json!({"a": "1.30"}), "a: \"1.30\"\n"),
        ("a: 1.0\nb: 1", json!({"a": 1.0, "b": 2.0}), "a: 1.0\nb: 2"),
        ("a: # why\nb:\n", json!({"a": 1, "b": [2]}), "a: 1 # why\nb:\n  - 2\n"),
        ("a: {} # why\n", json!({"a": {"b": 1}}), "a: # why\n  b: 1\n"),
        ("a: # why\n  b: 1\nc: 1\n", json!({"a": {"b": null}}), "a: {} # why\nc: 1\n"),
        ("a: x # why\n", json!({"a": "p\nq\n"}), "a: | # why\n  p\n  q\n"),
        ("a: > # why\n  p\n  q\n\nb: 1\n", json!({"a": "x"}), "a: x # why\n\nb: 1\n"),
        ("a: x\n    # note\n", json!({"a": "p\nq"}), "a: \"p\\nq\"\n    # note\n"),
    ]);
}

#[test]
fn keys_come_and_go_in_the_indentation_of_the_file() {
    assert_edits(&[
        (
            "a:\n    l:\n    - 1 # one\n# end\n",
            json!({"a": {"m": {"k": [2]}}}),
            "a:\n    l:\n    - 1 # one\n    m:\n        k:\n        - 2\n# end\n",
        ),
        ("a: 1 # gone\n# of b\nb: 2\nc: 3", json!({"a": null, "c": null}), "# of b\nb: 2"),
        ("a:\n  # which\n  p: 1\n", json!({"a": {"p": null, "q": 1}}), "a:\n  # which\n  q: 1\n"),
        ("l:\n- a: 1\n  b: 2\n", json!({"l": [{"b": 2}]}), "l:\n- b: 2\n"),
        ("a: |+\n  p\n\n", json!({"b": 1}), "a: |+\n  p\n\nb: 1\n"),
    ]);
}

#[test]
fn list_items_are_told_apart_by_name() {
    let pools = "l:\n  - name: a\n    size: 1\n  # of b\n  - name: b # keep\n    size: 1\n";
    assert_edits(&[
        (
            pools,
            json!({"l": [{"name": "b", "size": 2}, {"size": 3, "name": "c"}]}),
            "l:\n  # of b\n  - name: b # keep\n    size: 2\n  - name: c\n    size: 3\n",
        ),
        ("l:\n- b\n-\n- d\n", json!({"l": ["a", "b", "c", "d"]}), "l:\n- a\n- b\n- c\n- d\n"),
    ]);
}

#[test]
fn brackets_stay_brackets() {
    assert_edits(&[
        ("m: {a: 1, b: 2}\n", json!({"m": {"a": null, "c": "p,q"}}), "m: {b: 2, c: \"p,q\"}\n"),
        ("l: [ a, b ] # why\n", json!({"l": ["b", "no"]}), "l: [ b, \"no\" ] # why\n"),
        ("l: [\n  a, # keep\n  b\n ]\n", json!({"l": ["a"]}), "l: [\n  a, # keep\n ]\n"),
    ]);
}

#[test]
fn a_json_file_stays_json() {
    let patch = json!({"a": null, "m": {"b": "x", "c": {"d": [1]}}});
    assert_eq!(
        patched("{\n\t\"m\": {\n\t\t\"b\": 1\n\t},\n\t\"a\": 1\n}\n", &patch).unwrap(),
        "{\n\t\"m\": {\n\t\t\"b\": \"x\",\n\t\t\"c\": {\n\t\t\t\"d\": [\n\t\t\t\t1\n\t\t\t]\n\t\t}\n\t}\n}\n"
    );
}

#[test]
fn an_item_of_a_list_is_edited_in_place() {
    assert_edits(&[(
        "kind: AList\nitems:\n- a: 1\n- a: 2\n",
        json!({"b": 3}),
        "kind: AList\nitems:\n- a: 1\n- a: 2\n  b: 3\n",
    )]);
}

#[test]
fn a_shared_value_changes_only_where_it_was_asked_to() {
    let text = "a: &a\n  p: 1\nb: *a\nc:\n  <<: *a\n";
    assert_edits(&[
        (text, json!({"b": {"p": 2}}), "a: &a\n  p: 1\nb:\n  p: 2\nc:\n  <<: *a\n"),
        (text, json!({"c": {"p": 2}}), "a: &a\n  p: 1\nb: *a\nc:\n  <<: *a\n  p: 2\n"),
    ]);
    for patch in [json!({"a": {"p": 2}}), json!({"a": null})] {
        assert!(matches!(patched(text, &patch), Err(EditError::SharedValue)), "{patch}");
    }
}

#[test]
fn an_anchor_is_blamed_only_where_there_is_one() {
    // The blank line would become a part of `a`.
    let error = patched("x: &x 1\n---\na: |+\n  p\nb: 1\n\n", &json!({"b": null})).unwrap_err();
    assert!(matches!(error, EditError::SideEffect) && !error.to_string().contains("anchor"));
}

#[test]
fn an_empty_block_is_a_value_like_any_other() {
    let headers = ["|-", "|", ">", ">-", "|+", ">+", "|2", "|2+"];
    let followers = ["", "z: 1\n", "# of z\nz: 1\n"];
    for (header, comment, blanks, rest) in
        itertools::iproduct!(headers, ["", " # why", "\t# why"], ["", "\n", "\n\n"], followers)
    {
        // Under `+` the blank lines are the value.
        let (own, gap) = if header.ends_with('+') { (blanks, "") } else { ("", blanks) };
        let block = format!("{header}{comment}\n{own}");
        let map = |members: &str| format!("m:\n  k: 1\n{members}{gap}{rest}");
        let list = |members: &str| format!("l:\n- k\n{members}{gap}{rest}");
        let (entry, item) = (map(&format!("  a: {block}")), list(&format!("- {block}")));
        let inner = map(&format!("  a: {block}  b: 1\n"));
        assert_edits(&[
            (&entry, json!({"m": {"a": "x"}}), &map(&format!("  a: x{comment}\n"))),
            (
                &entry,
                json!({"m": {"a": "p\nq"}}),
                &map(&format!("  a: |-{comment}\n    p\n    q\n")),
            ),
            (&entry, json!({"m": {"a": null}}), &map("")),
            (&entry, json!({"m": {"b": 1}}), &inner),
            (&inner, json!({"m": {"a": "x"}}), &map(&format!("  a: x{comment}\n  b: 1\n"))),
            (&inner, json!({"m": {"a": null}}), &map("  b: 1\n")),
            (&inner, json!({"m": {"b": null}}), &entry),
            (&item, json!({"l": ["k", "x"]}), &list(&format!("- x{comment}\n"))),
            (&item, json!({"l": ["k"]}), &list("")),
            (&item, json!({"l": ["k", own, "x"]}), &list(&format!("- {block}- x\n"))),
        ]);
    }
    assert_edits(&[
        ("a: |- # why", json!({"a": "x"}), "a: x # why"),
        ("a: |", json!({"b": 1}), "a: |\nb: 1"),
        ("a:\n  |-\nb: 1\n", json!({"a": "x"}), "a: x\nb: 1\n"),
        ("l:\n- |\n\n- b\n", json!({"l": ["", "c"]}), "l:\n- |\n\n- c\n"),
        ("l:\n- a: |\n  b: 1\n", json!({"l": [{"b": 1}]}), "l:\n- b: 1\n"),
        ("a: |2\n    \n    \n\n", json!({"b": 1}), "a: |2\n    \n    \nb: 1\n\n"),
        ("a: |\n  p\n    \n", json!({"b": 1}), "a: |\n  p\n    \nb: 1\n"),
    ]);
}

#[test]
fn the_document_must_be_there_exactly_once() {
    let (old, new) = (json!({"a": 1}), json!({"a": 2}));
    assert!(matches!(edit("a: 3\n", &old, &new), Err(EditError::Missing)));
    assert!(matches!(edit("a: 1\n---\na: 1\n", &old, &new), Err(EditError::Repeated)));
    assert!(matches!(edit("a: [\n", &old, &new), Err(EditError::Unreadable(_))));
}

/// Sets, adds or removes one value somewhere, and gives the path of all that this may touch.
fn mutate(object: &mut Value, generator: &mut Generator) -> (FieldPath, bool) {
    let (mut path, mut value) = (FieldPath::root(), object);
    loop {
        let size = value.as_array().map(Vec::len).or(value.as_object().map(|map| map.len()));
        let Some(size @ 1..) = size else {
            *value = generator.value(2);
            return (path, false);
        };
        let (at, action) = (generator.below(size), generator.below(8));
        let key = value.as_object().and_then(|map| map.keys().nth(at).cloned());
        let child = key.as_ref().map_or_else(|| path.index(at), |key| path.key(key));
        match (action, value) {
            (0, Value::Array(items)) => {
                items.insert(generator.below(size + 1), json!({"added": generator.value(2)}))
            }
            (0, Value::Object(map)) => _ = map.insert(format!("added{size}"), generator.value(2)),
            (1, Value::Array(items)) => {
                items.remove(at);
                return (if size == 1 { path } else { child }, false);
            }
            (1, Value::Object(map)) if size > 1 => {
                map.shift_remove(&key.unwrap());
                return (child, false);
            }
            (_, parent) => {
                value = match key {
                    Some(key) => &mut parent[key],
                    None => &mut parent[at],
                };
                path = child;
                continue;
            }
        }
        return (path, true);
    }
}

/// The lines, counted from 0, that may change when the field at `path` is set, removed or grown.
fn lines_concerned(document: &Document, path: &FieldPath, grown: bool) -> Vec<usize> {
    let (mut node, mut in_brackets) = (&document.root, None);
    let mut span = node.span.clone();
    let is_flow =
        |form: &Form| matches!(form, Form::Map { flow: true, .. } | Form::List { flow: true, .. });
    for step in path.steps() {
        in_brackets = in_brackets.or(is_flow(&node.form).then(|| span.clone()));
        let (start, child) = node.child(step).unwrap();
        (node, span) = (child, start..child.span.end);
    }
    if grown && in_brackets.is_none() && !is_flow(&node.form) {
        return Vec::new();
    }
    let span = in_brackets.unwrap_or(span);
    let line = |offset| document.source.position(offset).line - 1;
    // The second key of a list item moves up to the dash when the first goes.
    let moves_up = matches!(path.steps(), [.., Step::Index(_), Step::Key(_)]);
    (line(span.start)..=line(span.end) + usize::from(moves_up)).collect()
}

#[test]
fn in_public_examples_only_the_lines_concerned_change() {
    let Some(files) = corpus("examples") else { return };
    let mut generator = Generator::new(4);
    for (file, text) in &files {
        let documents = read(text.as_bytes()).unwrap();
        for _ in 0..10 {
            let target = generator.below(documents.len());
            let (document, mut expected) = (&documents[target], objects(text));
            let (path, grown) = mutate(&mut expected[target], &mut generator);
            let edited = edit(text, &document.object, &expected[target])
                .unwrap_or_else(|error| panic!("{file:?} at {path}: {error}"));
            assert_eq!(objects(&edited), expected, "{file:?} at {path}");

            // With the lines concerned taken out of the old text, the new one only adds to it.
            let concerned = lines_concerned(document, &path, grown);
            let others = text.lines().enumerate().filter(|(at, _)| !concerned.contains(at));
            let others: Vec<_> = others.map(|(_, line)| line).collect();
            let edited_lines: Vec<_> = edited.lines().collect();
            let diff = TextDiff::configure().diff_slices(&others, &edited_lines);
            let only_adds =
                |op: &similar::DiffOp| matches!(op.tag(), DiffTag::Equal | DiffTag::Insert);
            assert!(diff.ops().iter().all(only_adds), "{file:?} at {path}:\n{edited}");
        }
    }
}

#[test]
fn any_number_of_changes_can_be_made_at_once_in_any_style() {
    let mut generator = Generator::new(5);
    for _ in 0..1_000 {
        let old = json!({"kind": "A", "spec": {"a": generator.value(4), "b": generator.value(4)}});
        let mut new = old.clone();
        (0..=generator.below(6)).for_each(|_| _ = mutate(&mut new["spec"], &mut generator));
        let wide = Layout { map_step: 4, list_step: 0, text_blocks: false };
        let commented = format!("kind: A\n{}\n", wide.entry("spec", &old["spec"], 0))
            .replace('\n', " # why\r\n\r\n      # note\r\n");
        for text in [write(&old), commented, write::flow(&old), format!("{old:#}")] {
            let edited =
                edit(&text, &old, &new).unwrap_or_else(|error| panic!("{error}\n{text}\n{new}"));
            let found = document(&edited);
            assert_eq!((&found.object, found.syntax), (&new, document(&text).syntax));
        }
    }
}

#[test]
fn odd_yaml_is_edited_correctly_or_refused() {
    let base = "a: b\nl:\n- é\n-\n- k: !!str\n  ? j\n  : >\n   w\nf: [p: 1, {q, r: }, &s ]\nm: &m\n  e:\nu: *m\n";
    let mut generator = Generator::new(6);
    let mut edited = 0;
    for _ in 0..10_000 {
        let (before, after) = base.split_at(base.floor_char_boundary(generator.below(base.len())));
        let text = format!("{before}{}{after}", generator.text());
        let Some(old) =
            read(text.as_bytes()).ok().filter(|all| all.len() == 1).and_then(|mut all| all.pop())
        else {
            continue;
        };
        let mut new = old.object.clone();
        mutate(&mut new, &mut generator);
        if let Ok(result) = edit(&text, &old.object, &new) {
            assert_eq!(objects(&result), [new], "{text}");
            edited += 1;
        }
    }
    assert!(edited > 1_000, "only {edited} edits were made");
}
