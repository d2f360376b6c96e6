//! `claimdesk validate --policies --base`, on a pull request that did not come through the service.

use std::fs;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::app::{cache_manifest, each, text};
use crate::support::{BINARY, on_path, project};

/// A clone on a branch of its own, off a `main` that has the files.
struct Checkout(TempDir);

impl Checkout {
    fn of(files: &[(&str, &str)]) -> Option<Self> {
        on_path(&["git"])?;
        let clone = Self(TempDir::new().unwrap());
        clone.git("init -q -b main");
        clone.commit(files);
        clone.git("checkout -q -b work");
        Some(clone)
    }

    fn git(&self, arguments: &str) {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=a", "-c", "user.email=a@example.com"])
            .args(arguments.split(' '));
        assert!(git.current_dir(&self.0).status().unwrap().success(), "{arguments}");
    }

    fn write(&self, files: &[(&str, &str)]) {
        for (path, content) in files {
            let path = self.0.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
    }

    fn commit(&self, files: &[(&str, &str)]) {
        self.write(files);
        self.git("add -A");
        self.git("commit -q -m change");
    }

    fn run(&self, arguments: &str) -> (i32, String) {
        let mut command = Command::new(BINARY);
        command.args(["validate", "--policies"]).arg(project("platform/policies"));
        let output = command.args(arguments.split(' ')).current_dir(&self.0).output().unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    }

    /// Each manifest that was checked, as `file [deleted] codes`. The exit code must agree.
    fn verdicts(&self, arguments: &str) -> Vec<String> {
        let (code, printed) = self.run(format!("-o json --base main {arguments}").trim());
        let report: Value = serde_json::from_str(&printed).unwrap_or_else(|_| panic!("{printed}"));
        assert_eq!(code, i32::from(report["valid"] == false));
        let checked =
            report["manifests"].as_array().unwrap().iter().filter(|it| it["skipped"] == false);
        let line = |it: &Value| {
            let head =
                [text(&it["file"])].into_iter().chain((it["deleted"] == true).then_some("deleted"));
            head.chain(each(&it["errors"], "code")).collect::<Vec<_>>().join(" ")
        };
        checked.map(line).collect()
    }
}

fn in_region(name: &str, region: &str) -> String {
    cache_manifest("shop", name).replace("eu-west-1", region)
}

#[test]
fn policies_and_transition_rules_apply_to_what_the_branch_changes() {
    let (abroad, cart) = (in_region("far", "sa-east-1"), in_region("cart", "eu-west-1"));
    let Some(clone) = Checkout::of(&[("far.yaml", &abroad), ("cart.yaml", &cart)]) else { return };
    assert_eq!(clone.verdicts(""), [""; 0]);

    // What main has gained since is no deletion of ours.
    clone.git("checkout -q main");
    clone.commit(&[("later.yaml", &in_region("later", "eu-west-1"))]);
    clone.git("checkout -q work");
    clone.commit(&[("cart.yaml", &in_region("cart", "us-east-1"))]);
    clone.write(&[(
        "a/new.yaml",
        &format!("\u{feff}{}", in_region("new", "sa-east-1").replace('\n', "\r\n")),
    )]);
    clone.git("mv far.yaml a/moved.yaml");
    assert_eq!(
        clone.verdicts("--agent bot"),
        ["a/moved.yaml", "a/new.yaml policy_denied", "cart.yaml rule_failed"]
    );
    let (code, printed) = clone.run("--base main a/new.yaml");
    assert_eq!(code, 1);
    assert!(
        printed.starts_with(
            "a/new.yaml:7:3: error: ValkeyCache shop/new: spec.region: must be one of eu-west-1"
        ),
        "{printed}"
    );
    assert_eq!(clone.run("a/new.yaml").0, 1);
}

#[test]
fn a_deletion_is_judged_however_it_is_made() {
    let two = [cache_manifest("shop", "b"), cache_manifest("shop", "c")].join("---\n");
    let Some(clone) = Checkout::of(&[
        ("a.yaml", &cache_manifest("shop", "a")),
        ("two.yaml", &two),
        ("listed/kustomization.yaml", "resources: [d.yaml, inner]"),
        ("listed/d.yaml", &cache_manifest("shop", "d")),
        ("listed/inner/kustomization.yaml", "resources: [e.yaml]"),
        ("listed/inner/e.yaml", &cache_manifest("shop", "e")),
    ]) else {
        return;
    };
    clone.git("rm -q a.yaml");
    clone.commit(&[
        ("two.yaml", &cache_manifest("shop", "b")),
        ("listed/kustomization.yaml", "resources: []"),
    ]);

    let gone = ["a.yaml", "two.yaml", "listed/d.yaml", "listed/inner/e.yaml"];
    assert_eq!(
        clone.verdicts("--agent bot")[1..],
        gone.map(|it| format!("{it} deleted approval_required"))
    );
    for arguments in ["--author a-person", "--agent bot --approved-by sre"] {
        assert_eq!(clone.verdicts(arguments)[1..], gone.map(|it| format!("{it} deleted")));
    }
    assert_eq!(
        clone.verdicts("--agent bot --approved-by= a.yaml"),
        ["a.yaml deleted approval_required"]
    );
}

#[test]
fn a_kustomization_cannot_carry_a_change_past_the_policies() {
    let Some(()) = on_path(&["kustomize"]) else { return };
    let single = cache_manifest("shop", "a") + "  replicas: 0\n";
    let Some(clone) =
        Checkout::of(&[("kustomization.yaml", "resources: [a.yaml]"), ("a.yaml", &single)])
    else {
        return;
    };
    clone.write(&[("kustomization.yaml", "{resources: [a.yaml], namespace: prod}")]);
    assert_eq!(clone.verdicts(""), ["a.yaml policy_denied", "a.yaml deleted"]);

    let patch = "{resources: [a.yaml], patches: [{path: patch.yaml}]}";
    clone.write(&[("kustomization.yaml", patch), ("patch.yaml", &in_region("a", "sa-east-1"))]);
    assert_eq!(clone.verdicts(""), ["a.yaml rule_failed"]);
}

#[test]
fn overlays_and_odd_files_hide_no_change() {
    let Some(()) = on_path(&["kustomize"]) else { return };
    let (good, bad) =
        (cache_manifest("prod", "a"), cache_manifest("prod", "a") + "  replicas: 0\n");
    let Some(clone) = Checkout::of(&[
        ("base/kustomization.yaml", "resources: [inner]"),
        ("base/inner/kustomization.yaml", "resources: [a.yaml]"),
        ("base/inner/a.yaml", &good),
        ("p/kustomization.yaml", "resources: [../base]"),
        ("q/kustomization.yaml", "resources: [../base]"),
    ]) else {
        return;
    };
    const A: &str = "base/inner/a.yaml";
    let dropped = ("q/kustomization.yaml", "resources: []");
    let moved = |content| {
        [(A, ""), ("base/a.yaml", content), ("base/kustomization.yaml", "resources: [a.yaml]")]
    };
    let by_kind = r#"{resources: [../base], patches: [{target: {kind: ValkeyCache},
        patch: '[{"op": "add", "path": "/spec/replicas", "value": 0}]'}]}"#;
    let twice =
        ("p/kustomization.yaml", "{resources: [../base, b.yaml], patches: [{path: b.yaml}]}");
    let other = bad.replace("name: a", "name: b");
    for (files, arguments, expected) in [
        (
            &[dropped, (A, &bad)][..],
            "",
            &[format!("{A} policy_denied"), format!("{A} deleted")][..],
        ),
        (&[dropped], "q", &[format!("{A} deleted")]),
        (&[dropped], "p", &[]),
        (&[(A, &bad)], "p", &[format!("{A} policy_denied")]),
        (&moved(&good), "--agent bot", &["base/a.yaml".to_owned()]),
        (&moved(&bad), "", &["base/a.yaml policy_denied".to_owned()]),
        (&[("p/kustomization.yaml", by_kind)], "", &[format!("{A} policy_denied")]),
        (
            &[twice, ("p/b.yaml", &other)],
            "--approved-by sre",
            &["p/b.yaml policy_denied".to_owned()],
        ),
        (
            &[("p/kustomization.yaml", "resources: [../base, db]"), ("p/db", &other)],
            "",
            &["p/db unchecked_file".to_owned()],
        ),
        (
            &[("chart/Chart.yaml", "name: a"), ("chart/templates/a.yaml", "{{- if .a }}\na: [")],
            "",
            &[],
        ),
    ] {
        clone.write(files);
        assert_eq!(clone.verdicts(arguments), expected, "{files:?} {arguments}");
        clone.git("stash -q --include-untracked");
    }
}

#[test]
fn what_would_pass_everything_by_mistake_cannot_run() {
    let planes = "{name: p, match: {controlPlanes: [prod]}, effect: deny, message: m}";
    let Some(clone) = Checkout::of(&[
        ("a.yaml", &cache_manifest("shop", "a")),
        ("rules/p.yaml", planes),
        ("none/.keep", ""),
    ]) else {
        return;
    };
    for (arguments, why) in [
        ("--base mian", "mian is no commit here"),
        ("--base main clamis", "clamis is neither in the checkout nor in main"),
    ] {
        let (code, printed) = clone.run(arguments);
        assert!(code == 2 && printed.contains(why), "{printed}");
    }
    for (arguments, code, said) in [
        ("--policies none a.yaml", 2, "none holds no policy"),
        ("--policies rules a.yaml", 2, "name one with --control-plane"),
        ("--policies rules --control-plane prod a.yaml", 1, "m (policy p)"),
        ("--policies rules --control-plane test a.yaml", 0, "1 valid"),
    ] {
        let output = Command::new(BINARY)
            .arg("validate")
            .args(arguments.split(' '))
            .current_dir(&clone.0)
            .output()
            .unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(
            output.status.code() == Some(code) && printed.contains(said),
            "{arguments}: {printed}"
        );
    }
}

#[test]
fn a_branch_may_neither_delete_what_is_protected_nor_take_a_unique_value() {
    let bucket = |name| cache_manifest("shop", name).replace("ValkeyCache", "ObjectBucket");
    let mesh = |name, cluster| {
        let mesh = cache_manifest("shop", name).replace("ValkeyCache", "ServiceMesh");
        format!("{mesh}  cluster: {cluster}\n")
    };
    let Some(clone) = Checkout::of(&[
        ("kept.yaml", &bucket("kept")),
        ("free.yaml", &(bucket("free") + "  deletionProtection: false\n")),
        ("first.yaml", &mesh("first", "apps")),
        ("twin.yaml", &mesh("twin", "apps")),
    ]) else {
        return;
    };
    clone.git("rm -q kept.yaml free.yaml");
    clone.commit(&[
        ("other.yaml", &mesh("other", "batch")),
        ("second.yaml", &mesh("second", "apps")),
        ("twin.yaml", &(mesh("twin", "apps") + "  mtls: permissive\n")),
    ]);
    let mut verdicts = clone.verdicts("");
    verdicts.sort();
    assert_eq!(
        verdicts,
        [
            "free.yaml deleted",
            "kept.yaml deleted protected",
            "other.yaml",
            "second.yaml not_unique",
            "twin.yaml"
        ]
    );
}
