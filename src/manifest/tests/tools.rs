//! Our reading and writing against the real kubectl and kustomize.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Generator, corpus, document, objects};
use crate::manifest::{read_portable, unwritable, write};
use crate::needs;

const HEAD: &str = "apiVersion: example.com/v1\nkind: Sample\nmetadata:\n  name: sample\n";

struct Tools {
    folder: TempDir,
}

impl Tools {
    fn find() -> Option<Self> {
        needs::bed_program("kubectl")?;
        let tools = Self { folder: TempDir::new().unwrap() };
        fs::write(tools.folder.path().join("kustomization.yaml"), "resources: [in.yaml]").unwrap();
        Some(tools)
    }

    /// The objects that kubectl would send. It asks no server.
    fn kubectl(&self, text: &str) -> Result<Vec<Value>, String> {
        let arguments = "patch --local --type=json --patch=[] --output=json --filename=in.yaml";
        Ok(objects(self.run("kubectl", arguments, text)?))
    }

    /// The same after `kustomize build`, in order of their names.
    fn kustomize(&self, text: &str) -> Result<Vec<Value>, String> {
        self.kubectl(&self.run("kustomize", "build .", text)?)
    }

    fn run(&self, program: &str, arguments: &str, input: &str) -> Result<String, String> {
        fs::write(self.folder.path().join("in.yaml"), input).unwrap();
        let output = Command::new(needs::bed_program(program).unwrap())
            .args(arguments.split(' '))
            .env("KUBECONFIG", self.folder.path().join("no-cluster"))
            .current_dir(&self.folder)
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    }
}

fn assert_all_equal(tool: &str, found: &[Value], expected: &[Value]) {
    assert_eq!(found.len(), expected.len(), "{tool}");
    for (found, expected) in found.iter().zip(expected) {
        assert_eq!(found, expected, "{tool} changed:\n{}", write(expected));
    }
}

#[test]
fn what_we_write_survives_both_tools() {
    let Some(tools) = Tools::find() else { return };
    let rounds = if needs::full_run() { 50 } else { 1 };
    for seed in 0..rounds {
        let mut generator = Generator::new(seed);
        let mut sample = |number: usize| {
            let mut object = document(HEAD).object;
            object["metadata"]["name"] = format!("sample-{number:03}").into();
            // Annotations take a way of their own through kustomize.
            let notes = (0..20).map(|key| (format!("k{key}"), generator.text()));
            let passes = |(_, text): &(_, String)| {
                unwritable(&json!({"metadata": {"annotations": {"k": text}}})).is_empty()
            };
            object["metadata"]["annotations"] = notes.filter(passes).collect();
            object["spec"] = (0..30).map(|key| (format!("k{key}"), generator.value(3))).collect();
            object
        };
        let samples: Vec<_> = (0..60).map(&mut sample).collect();
        let text = samples.iter().map(write).collect::<Vec<_>>().join("---\n");
        assert_all_equal("kubectl", &tools.kubectl(&text).unwrap(), &samples);
        assert_all_equal("kustomize", &tools.kustomize(&text).unwrap(), &samples);
    }
}

#[test]
fn unquoted_scalars_get_the_type_that_each_tool_gives_them() {
    let Some(tools) = Tools::find() else { return };
    let listed = "y Y yes Yes YES yEs n N no NO on On oN off OFF true True TRUE tRUE false ~ null \
        Null nULL 1.30 1.0 012345678901 1234e56 1e400 9007199254740993 9223372036854775807 \
        99999999999999999999 0x1p3 0b-1 -0b11 +inf -nan +infinity 12:30 1.2.3 10Gi = 2026-01-01 \
        2026-1-2 2026-02-30 2026-01-01T10:00:00Z 2026-01-01t1:2:3.50+00:00 2026-01-01T10:00:00 \
        2026-01-01T10:00:00-05:00 2026-01-01T25:00:00Z";
    let mut scalars: Vec<String> = listed.split(' ').map(Into::into).collect();
    scalars.extend(
        ["2026-01-01 10:00:00", "!!str 1", "!!int '1'", "!!binary aGk=", "!x 1"].map(Into::into),
    );
    let pieces = ["0", "0", "1", "7", "9", "_", ".", "e", "E", "+", "-", "x", "o", "b", "F"];
    let mut generator = Generator::new(3);
    for _ in 0..5_000 {
        scalars.push(
            (0..=generator.below(5)).map(|_| pieces[generator.below(pieces.len())]).collect(),
        );
    }
    scalars.retain(|scalar| scalar != "-");
    let items: String = scalars.iter().map(|scalar| format!("- {scalar}\n")).collect();
    let text = format!("{HEAD}spec:\n{items}");

    let ours = document(&text);
    let mut rewritten = ours.object.clone();
    ours.portability().rewrites.iter().for_each(|rewrite| rewrite.apply(&mut rewritten));
    for (tool, theirs, ours) in [
        ("kubectl", tools.kubectl(&text).unwrap(), &ours.object),
        ("kustomize", tools.kustomize(&text).unwrap(), &rewritten),
    ] {
        for (at, scalar) in scalars.iter().enumerate() {
            assert_eq!(ours["spec"][at], theirs[0]["spec"][at], "{tool} on {scalar}");
        }
    }
}

#[test]
fn we_object_to_a_file_exactly_when_the_tools_fail_or_disagree() {
    let Some(tools) = Tools::find() else { return };
    for spec in [
        "spec: {on: 1}",
        "spec: {80: a}",
        "spec: {2026-01-01: a}",
        "spec: {'80': a, 'on': b, 80a: c}",
        "spec: {'<<': a}",
        "spec:\n  a: &a {p: 1}\n  b: {p: 2, <<: *a}",
        "spec:\n  a: &a {p: 1}\n  b: {q: 2, <<: *a}\n  c: {<<: *a, p: 2}",
        r#"spec: "a\/b""#,
        r#"spec: "a\\/b\e""#,
        r#"spec: "\ud83d\ude80""#,
        r#"spec: "\x7F""#,
        r#"spec: "\N""#,
        "spec: [http://example.com/?a=b]",
        "spec: [::1]",
        "spec: [http://example.com/, 'a?b']",
        "spec:\ta\t# b\tc",
        "spec: 'a'\n\t\nother: b",
        "spec: 'a'\n\t# b",
        "spec:\n-\ta",
        "spec: |\n  \ta\n  b",
        "spec: |\n  a\n  \tb\n  \t\nother: [a,\n  \tb]",
        "spec: &a.b c",
        "spec: 1\n...\n%YAML 1.2\n---\napiVersion: a/v1\nkind: B\nmetadata: {name: two}",
        r#"  annotations: {a: "\ta\nb"}"#,
        r#"  annotations: {a: "a\n\tb", b: 2026-01-01}"#,
        "spec: 1\n--- {apiVersion: example.com/v1, kind: Sample, metadata: {name: two}}",
    ] {
        let text = format!("{HEAD}{spec}\n");
        let (kubectl, kustomize) = (tools.kubectl(&text), tools.kustomize(&text));
        let passes = read_portable(text.as_bytes())
            .is_ok_and(|all| all.iter().all(|it| it.portability().faults.is_empty()));
        let ours = Ok(objects(&text));
        let all_agree = kubectl == ours && kustomize == ours;
        assert_eq!(passes, all_agree, "{spec}\n{kubectl:?}\n{kustomize:?}");
    }
}

#[test]
fn public_examples_read_as_kubectl_reads_them() {
    let Some((tools, files)) = Tools::find().zip(corpus("examples")) else { return };
    let text = files.into_iter().map(|(_, text)| text).collect::<Vec<_>>().join("\n---\n");
    assert_all_equal("kubectl", &tools.kubectl(&text).unwrap(), &objects(&text));
}
