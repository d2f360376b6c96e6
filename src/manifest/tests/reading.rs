use serde_json::{Value, json};

use super::{Generator, corpus, document, objects};
use crate::manifest::{read, read_json, read_portable, strip_server_fields};
use crate::model::{Code, Fault};

const CLEAN: &str = "kind: Cache\nspec:\n  note: |\n    café\n    🚀\n  size: 2\n";

fn clean() -> Value {
    json!({"kind": "Cache", "spec": {"note": "café\n🚀\n", "size": 2}})
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{FEFF}{text}").encode_utf16().flat_map(bytes).collect()
}

/// The code and the position of the error.
fn refusal(input: impl AsRef<[u8]>) -> String {
    let error = read(input.as_ref()).unwrap_err();
    format!("{} {}", error.code(), error.position.unwrap())
}

#[test]
fn every_way_of_saving_a_manifest_reads_the_same() {
    let json = "{\n\t\"kind\": \"Cache\",\n\t\"spec\": {\"note\": \"caf\\u00e9\\n\\ud83d\\ude80\\n\", \"size\": 2.0}\n}";
    let forms: [Vec<u8>; _] = [
        CLEAN.into(),
        format!("\u{FEFF}{CLEAN}").into(),
        CLEAN.replace('\n', "\r\n").into(),
        utf16(&CLEAN.replace('\n', "\r\n"), u16::to_le_bytes),
        utf16(CLEAN, u16::to_be_bytes),
        format!("# top\n---\n---\n# nothing\n--- # here\n{CLEAN}...\n---\n").into(),
        json.into(),
        utf16(json, u16::to_le_bytes),
        r#"{kind: Cache, spec: {note: "café\n🚀\n", size: 2}}"#.into(),
        json!({"kind": "List", "items": [clean()]}).to_string().into(),
    ];
    for form in forms {
        assert_eq!(objects(&form), [clean()], "{}", String::from_utf8_lossy(&form));
    }
}

#[test]
fn many_documents_come_from_separators_json_streams_and_lists() {
    let both = [json!({"apiVersion": "v1", "kind": "A"}), json!({"apiVersion": "v1", "kind": "B"})];
    let [a, b] = &both;
    assert_eq!(objects(format!("{a}\n{b}\n")), both);
    assert_eq!(objects(format!("{a}\n---\n{b}\n")), both);
    assert_eq!(objects(format!("apiVersion: v1\nkind: AList\nitems: [{{}}, {b}]")), both);
    assert!(objects("kind: List\nitems: []\n---\nkind: List\nitems:\n").is_empty());
    assert_eq!(objects("kind: AllowList\nspec: {}"), [json!({"kind": "AllowList", "spec": {}})]);
}

#[test]
fn merge_keys_yield_to_own_keys_and_to_earlier_maps() {
    let text = "a: &a {p: 1, q: 1}\nb: &b {p: 2, r: 2}\nc:\n  <<: [*a, *b]\n  q: 3\nd: *a\n";
    let object = document(text).object;
    assert_eq!(object["c"], json!({"p": 1, "q": 3, "r": 2}));
    assert_eq!(object["d"], object["a"]);
}

#[test]
fn a_key_stays_the_text_that_was_written() {
    assert_eq!(objects("on: 1\n1.30: 2\n"), [json!({"on": 1, "1.30": 2})]);
}

#[test]
fn bad_input_is_refused_by_name_and_place() {
    assert_eq!(refusal("a: 1\nb:\n  c: 1\n  'c': 2\n"), "duplicate_key 4:3");
    assert_eq!(refusal("{\"é\": 1, \"\\u00e9\": 2}"), "duplicate_key 1:10");
    assert_eq!(refusal("a: 1\n b: 2\n"), "malformed_yaml 2:3");
    assert_eq!(refusal("a: .inf"), "malformed_yaml 1:4");
    assert_eq!(refusal("a: &a [*a]"), "malformed_yaml 1:8");
    assert_eq!(refusal("<<: 1"), "malformed_yaml 1:5");
    assert_eq!(refusal("a: {{ .Values.a }}"), "malformed_yaml 1:5");
    assert_eq!(refusal("{\"a\": 1\n \"b\": 2}"), "malformed_json 2:2");
    assert_eq!(refusal(b"a: 1\nb: caf\xE9\n"), "bad_encoding 2:7");
    assert_eq!(refusal(b"a\0:\0"), "bad_encoding 1:2");
    assert_eq!(read(&vec![b' '; (64 << 20) + 1]).unwrap_err().code(), Code::TooLarge);
    for text in ["", "a: 1", "{} {}", "{\"a\": 1,}", "\"\\ud83d\"", "1e999"] {
        assert_eq!(read_json(text.as_bytes()).unwrap_err().code(), Code::MalformedJson, "{text}");
    }
}

#[test]
fn damage_from_pasting_is_named() {
    for (text, cause) in [
        ("```yaml\na: 1\n```\n", "Markdown fence"),
        ("a:\u{A0}1\nb: 2\n", "no-break space"),
        ("{\n  // why\n  \"a\": \"b\": 1\n}", "line 2, column 3: not valid JSON"),
    ] {
        let error = read(text.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn nesting_stops_at_64() {
    let brackets = |depth| "[".repeat(depth) + &"]".repeat(depth);
    let dashes = |depth| "- ".repeat(depth) + "a";
    assert!(read(brackets(64).as_bytes()).is_ok() && read(dashes(64).as_bytes()).is_ok());
    assert!(read_json(brackets(64).as_bytes()).is_ok());
    for depth in [65, 200, 200_000] {
        assert_eq!(read(brackets(depth).as_bytes()).unwrap_err().code(), Code::TooDeep);
        assert_eq!(read(dashes(depth).as_bytes()).unwrap_err().code(), Code::TooDeep);
        assert_eq!(read_json(brackets(depth).as_bytes()).unwrap_err().code(), Code::TooDeep);
    }
    assert_eq!(refusal(format!("a: &a {}\nb: [*a]", brackets(63))), "too_deep 2:5");
}

#[test]
fn aliases_cannot_blow_up_an_input() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    let laughs = format!("a0: &a0 x\n{}", (1..30).map(level).collect::<String>());
    let long = format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a,".repeat(50));
    let spread = format!("---\na0: &a0 x\n{}", (1..5).map(level).collect::<String>()).repeat(20);
    let merges = format!("<<: [{}]", "{<<: {}},".repeat(33));
    for text in [laughs, long, spread, merges] {
        assert_eq!(read(text.as_bytes()).unwrap_err().code(), Code::TooManyAliases);
    }
}

#[test]
fn no_text_makes_the_reader_panic() {
    let mut generator = Generator::new(1);
    let mut readable = 0;
    for _ in 0..20_000 {
        let text = generator.text() + &generator.text() + &generator.text();
        for document in read_portable(text.as_bytes()).into_iter().flatten() {
            document.portability();
            readable += 1;
        }
    }
    assert!(readable > 5_000, "only {readable} inputs got past the parser");
}

#[test]
fn a_field_is_found_at_its_key_or_its_nearest_ancestor() {
    let yaml =
        document("---\r\nkind: List\r\nitems:\r\n- spec:\r\n    pools:\r\n    - {é: 1, b: 2}\r\n");
    assert_eq!(yaml.position(&"spec.pools[0].b".into()).to_string(), "6:14");
    assert_eq!(yaml.position(&"spec.pools[3].b".into()).to_string(), "5:5");
    assert_eq!(yaml.position(&"metadata".into()).to_string(), "4:3");
    let json = read_json("\u{FEFF}{\"spec\":\n\t{\"a\": [1, 2]}}".as_bytes()).unwrap();
    assert_eq!(json.position(&"spec.a[1]".into()).to_string(), "2:12");
}

#[test]
fn missing_quotes_are_explained_with_the_text_as_written() {
    let not_text = Fault::new("v", Code::WrongType, "must be a string, not a number");
    for (text, written) in [
        ("v: 1.30 # next", "1.30"),
        ("v: no", "no"),
        ("v: 012345678901", "012345678901"),
        ("base: &base {v: 1.30}\n<<: *base", "1.30"),
        ("{\"v\": 1.30}", "1.30"),
    ] {
        let explained = document(text).explain(not_text.clone());
        assert_eq!(explained.hint, Some(format!("quote it: \"{written}\"")), "{text}");
        assert!(explained.message.contains(&format!("without quotes {written} is")), "{text}");
    }
    let no_choice = Fault::new("v", Code::InvalidValue, r#"must be one of "1.30", "1.31""#);
    assert_eq!(document("v: 1.30").explain(no_choice.clone()).hint.unwrap(), "quote it: \"1.30\"");
    assert_eq!(document("v: 1.29").explain(no_choice.clone()), no_choice);
    let not_whole = Fault::new("v", Code::WrongType, "must be an integer, not a fraction");
    assert_eq!(document("v: 1.5").explain(not_whole.clone()), not_whole);
    assert_eq!(document("v: [1]").explain(not_text.clone()), not_text);
}

#[test]
fn a_live_object_becomes_a_manifest_again() {
    let mut live = document(
        "metadata:
  annotations:
    argocd.argoproj.io/tracking-id: app:example.com/Cache:payments/cart
    kubectl.kubernetes.io/last-applied-configuration: '{}'
  creationTimestamp: '2026-01-01T00:00:00Z'
  finalizers: [composite.apiextensions.crossplane.io, example.com/backup]
  generation: 4
  labels: {crossplane.io/composite: cart, kustomize.toolkit.fluxcd.io/name: claims, team: pay}
  managedFields: [{manager: kubectl}]
  name: cart
  resourceVersion: '7'
  uid: 0b1e
spec:
  crossplane:
    compositionRef: {name: aws}
    compositionRevisionRef: {name: aws-1}
    resourceRefs: [{name: cart-x}]
  resourceRef: the XRD's own field
status: {ready: true}",
    )
    .object;
    strip_server_fields(&mut live);
    let manifest = json!({
        "metadata": {"name": "cart", "finalizers": ["example.com/backup"], "labels": {"team": "pay"}},
        "spec": {"crossplane": {"compositionRef": {"name": "aws"}}, "resourceRef": "the XRD's own field"},
    });
    assert_eq!(live, manifest);
}

#[test]
fn what_a_person_wrote_is_not_stripped() {
    let written = json!({
        "metadata": {"annotations": {}, "labels": {"crossplane.io/composite": "other"}},
        "spec": {"resourceRef": {"name": "other"}},
    });
    let mut object = written.clone();
    object["metadata"]["creationTimestamp"] = Value::Null;
    strip_server_fields(&mut object);
    assert_eq!(object, written);

    let pinned =
        json!({"compositionUpdatePolicy": "Manual", "compositionRevisionRef": {"name": "a"}});
    let mut live = json!({"metadata": {"uid": "0b1e"}, "spec": pinned});
    live["spec"]["resourceRef"] = json!({"name": "cart-x"});
    strip_server_fields(&mut live);
    assert_eq!(live["spec"], pinned);
}

#[test]
fn public_definitions_are_within_the_limits() {
    let Some(files) = corpus("xrds").zip(corpus("crds")) else { return };
    for (path, text) in files.0.iter().chain(&files.1) {
        let documents =
            read_portable(text.as_bytes()).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        assert!(documents.iter().any(|it| it.object["spec"]["group"].is_string()), "{path:?}");
    }
}
