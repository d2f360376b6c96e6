//! `claimdesk diagnose`

use std::fs;
use std::io::{Seek, Write};
use std::process::{Command, Output};

use serde_json::{Value, json};

use super::QUOTA;
use crate::support::app::{text, with};
use crate::support::{BINARY, needs};

const DUMP: &str = include_str!("../../fixtures/status/dump.yaml");

fn run(arguments: &[&str], input: impl AsRef<[u8]>) -> Output {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_ref()).and_then(|()| file.rewind()).unwrap();
    Command::new(BINARY).arg("diagnose").args(arguments).stdin(file).output().unwrap()
}

/// Name, health and cause of each root.
fn verdicts_with(arguments: &[&str], input: impl AsRef<[u8]>) -> Vec<String> {
    let output = run(&[arguments, &["--output", "json", "-"]].concat(), input);
    assert!(output.status.success(), "{output:?}");
    let printed: Value = serde_json::from_slice(&output.stdout).unwrap();
    let line = |it: &Value| {
        [&it["name"], &it["health"], &it["diagnosis"]["cause"]]
            .map(|it| it.as_str().unwrap_or("-"))
            .join(" ")
    };
    printed["resources"].as_array().unwrap().iter().map(line).collect()
}

fn verdicts(objects: &[Value]) -> Vec<String> {
    verdicts_with(&[], json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string())
}

fn object(kind: &str, name: &str, conditions: &[(&str, &str, &str)]) -> Value {
    let conditions = conditions
        .iter()
        .map(|(kind, status, message)| json!({"type": kind, "status": status, "message": message}));
    json!({"apiVersion": "example.com/v1", "kind": kind, "metadata": {"name": name}, "status": {"conditions": conditions.collect::<Value>()}})
}

fn reference(to: &Value) -> Value {
    json!({"apiVersion": to["apiVersion"], "kind": to["kind"], "name": to["metadata"]["name"]})
}

fn composing(composite: Value, part: &Value) -> Value {
    with(composite, json!({"spec": {"resourceRefs": [reference(part)]}}))
}

fn warning(about: &Value, message: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Event", "type": "Warning", "involvedObject": reference(about), "message": message})
}

#[test]
fn the_text_shows_the_fault_and_the_way_to_it_and_no_secret() {
    let output = run(&["-"], DUMP);
    let printed = String::from_utf8(output.stdout).unwrap();
    let mut lines: Vec<_> = printed.lines().collect();
    assert!(output.status.success() && lines.remove(1).contains("quota"), "{printed}");
    assert_eq!(
        lines,
        [
            "Database/ledger in payments: failing",
            "  cause:   quota; the platform team has to act",
            "  object:  VPC/ledger-vpc",
            &format!("  message: {QUOTA}"),
            "  objects:",
            "    Database/ledger: progressing",
            "      XDatabase/ledger-x7k2p: progressing",
            "        Instance/ledger-db: not in the dump",
            "        XNetwork/ledger-net: progressing",
            "          Subnet/ledger-subnet: progressing (waiting-on-reference)",
            "          VPC/ledger-vpc: failing (quota)",
            "        Secret/ledger: not inspected",
            "",
            "Provider/aws: ready",
        ]
    );
}

#[test]
fn every_form_and_order_of_a_dump_gives_the_same_verdicts() {
    let list: Value = serde_saphyr::from_str(DUMP).unwrap();
    let items = list["items"].as_array().unwrap();
    let joined = |items: &mut dyn Iterator<Item = &Value>, between| {
        items.map(Value::to_string).collect::<Vec<_>>().join(between)
    };
    for form in [
        DUMP.to_owned(),
        format!("\u{feff}{}", DUMP.replace('\n', "\r\n")),
        format!("{DUMP}---\n{DUMP}"),
        list.to_string(),
        list["items"].to_string(),
        joined(&mut items.iter(), "\n"),
        format!("---\n{}", joined(&mut items.iter().rev(), "\n---\n")),
    ] {
        let mut verdicts = verdicts_with(&[], &form);
        verdicts.sort();
        assert_eq!(verdicts, ["aws ready -", "ledger failing quota"], "{form}");
    }
}

#[test]
fn what_a_dump_lacks_proves_neither_a_fault_nor_health() {
    let leaf = object("Bucket", "leaf", &[("Synced", "False", QUOTA)]);
    let ready = composing(object("XStore", "root", &[("Ready", "True", "")]), &leaf);
    let waiting = composing(
        object("XStore", "root", &[("Ready", "False", "Unready resources: leaf")]),
        &leaf,
    );
    let event = warning(&leaf, QUOTA);
    assert_eq!(verdicts(std::slice::from_ref(&ready)), ["root unknown unknown"]);
    assert_eq!(verdicts(std::slice::from_ref(&waiting)), ["root progressing look-deeper"]);
    assert_eq!(verdicts(&[waiting, event.clone()]), ["root failing quota"]);
    assert_eq!(verdicts(&[ready, event.clone()]), ["root unknown quota"]);
    assert_eq!(verdicts(std::slice::from_ref(&event)), ["leaf unknown quota"]);
    assert_eq!(verdicts(&[with(event, json!({"type": "Normal"}))]), [""; 0]);
}

#[test]
fn owners_count_as_references_and_a_circle_is_still_told() {
    let (one, other) = (
        object("XStore", "one", &[("Ready", "True", "")]),
        object("XStore", "other", &[("Synced", "False", QUOTA)]),
    );
    let owned = with(other.clone(), json!({"metadata": {"ownerReferences": [reference(&one)]}}));
    assert_eq!(verdicts(&[owned, one.clone()]), ["one failing quota"]);
    assert_eq!(
        verdicts(&[composing(one.clone(), &other), composing(other, &one)]),
        ["one failing quota"]
    );
}

#[test]
fn the_operators_rules_come_first() {
    let rules = tempfile::NamedTempFile::new().unwrap();
    fs::write(&rules, "rules: [{id: own, cause: capacity, whoActs: requester, summary: Ask us., patterns: [VpcLimit]}]").unwrap();
    assert_eq!(
        verdicts_with(&["--rules", rules.path().to_str().unwrap()], DUMP)[0],
        "ledger failing capacity"
    );
}

#[test]
fn what_is_no_dump_is_refused_with_the_reason() {
    for (arguments, input, reason) in [
        (&["-"][..], "", "is empty"),
        (&["-"], "NAME   READY\nledger False\n", "object 1 has no kind"),
        (&["-"], "kind: [", "line 1"),
        (&["-"], "kind: LIST\nitems: []", "a list's kind ends in List"),
        (&["absent.yaml"], "", "absent.yaml: cannot be read"),
        (&["--rules", "absent.yaml", "-"], DUMP, "cannot read the rules in absent.yaml"),
    ] {
        let output = run(arguments, input);
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(2) && said.contains(reason) && output.stdout.is_empty(),
            "{said}"
        );
    }
}

/// The rules have tests of their own. This one is about the way up through a tree.
#[test]
fn a_reported_failure_has_the_same_cause_wherever_in_a_tree_it_is_said() {
    let Some(folder) = needs::shared("failures") else { return };
    let lines = ["crossplane", "cloud"]
        .map(|it| fs::read_to_string(folder.join(format!("{it}.jsonl"))).unwrap())
        .join("\n");
    let samples: Vec<Value> =
        lines.lines().filter(|it| !it.is_empty()).map(|it| it.parse().unwrap()).collect();
    let causes = |place: &dyn Fn(&str, &str) -> Vec<Value>| {
        let objects = samples
            .iter()
            .enumerate()
            .flat_map(|(index, it)| place(&format!("n{index}"), text(&it["message"])));
        let verdicts = verdicts(&objects.collect::<Vec<_>>());
        verdicts.iter().map(|it| it.rsplit(' ').next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    let alone =
        causes(&|name, message| vec![object("Thing", name, &[("Synced", "False", message)])]);
    assert_eq!(alone.len(), samples.len());

    let buried = |leaf: Value| {
        let mut objects = vec![leaf];
        for kind in ["XInner", "XMiddle", "XOuter"] {
            let below = objects.last().unwrap();
            let unready = object(
                kind,
                text(&below["metadata"]["name"]),
                &[("Ready", "False", "Unready resources: it")],
            );
            objects.push(composing(unready, below));
        }
        objects
    };
    for kind in ["Ready", "LastAsyncOperation", "Custom"] {
        assert_eq!(
            causes(&|name, message| buried(object("Thing", name, &[(kind, "False", message)]))),
            alone,
            "{kind}"
        );
    }
    for conditions in
        [&[("Ready", "False", "")][..], &[("Ready", "False", ""), ("Synced", "True", "")]]
    {
        let as_event = |name: &str, message: &str| {
            let leaf = object("Thing", name, conditions);
            [vec![warning(&leaf, message)], buried(leaf)].concat()
        };
        assert_eq!(causes(&as_event), alone, "{conditions:?}");
    }
}

#[test]
fn the_clouds_state_and_the_current_error_decide_over_conditions_and_old_events() {
    for (name, expected, says) in [
        ("nodegroup-create-failed.json", "x failing quota", "is CREATE_FAILED in the cloud"),
        ("rds-incompatible.json", "x failing unknown", "is storage-full in the cloud"),
        ("mended-update-running.json", "x progressing transient", "db.r6g.large"),
        ("cli-provider-reverted.json", "x ready -", "ready"),
        ("eip-delete.json", "x deleting deletion-blocked", "deletion-blocked"),
        ("stale-event.yaml", "e failing not-found-dependency", "postgiss"),
        ("helm-release-failed.yaml", "till failing unknown", "BackoffLimitExceeded"),
        ("xr-never-ready-configmap.yaml", "till failing composition", "lacks a readiness check"),
    ] {
        let dump = fs::read(crate::support::project("tests/fixtures/dumps").join(name)).unwrap();
        assert_eq!(verdicts_with(&[], &dump)[0], expected, "{name}");
        let printed = String::from_utf8(run(&["-"], &dump).stdout).unwrap();
        assert!(printed.contains(says), "{name}: {printed}");
    }
}
