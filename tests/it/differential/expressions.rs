//! Compares the values of CEL expressions, which says more than whether a rule holds.
//!
//! Each expression becomes the `messageExpression` of a rule that always fails, so both sides print
//! what they computed.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::mutate::Mutator;
use super::server::Server;
use super::subject::Subject;
use super::{items, ours, read_documents, text, xrd_with};
use crate::support::cluster::Cluster;
use crate::support::{needs, project};

const MARK: &str = "=> ";

#[tokio::test]
async fn the_server_computes_the_same_values() {
    let Some(cluster) = Cluster::connect().await else { return };
    let file = project("tests/fixtures/schema/expressions.yaml");
    let groups = read_documents(&file).remove(0);
    let groups = groups.as_object().unwrap();
    let properties: Map<_, _> = groups.iter().map(|(name, it)| (name.clone(), probe(it))).collect();
    let subject = Subject::new(&file, xrd_with(properties.into()), Vec::new());
    let server = Server::install(&cluster, &subject.crd, "").await;

    let objects = inputs(&subject, groups);
    let all: Vec<_> = objects.iter().collect();
    let entries = ours::validate(&[&subject.definition], &all, &[]).await;
    let (mut values, mut errors, mut differences) = (0, 0, Vec::new());
    for (object, entry) in objects.iter().zip(entries) {
        let refusal = server.refusal_of(object).await.unwrap_or_default();
        let (theirs, ours) = (printed(&refusal["details"]["causes"]), printed(&entry["errors"]));
        // A mutation that breaks the schema stops the server before the rules.
        if theirs.is_empty() {
            continue;
        }
        errors += theirs.iter().filter(|it| it.ends_with(": error")).count();
        values += theirs.iter().filter(|it| !it.ends_with(": error")).count();
        let differing = [("server", &theirs - &ours), ("we", &ours - &theirs)];
        for (side, lines) in differing {
            differences.extend(lines.iter().map(|it| format!("{} {side}: {it}", object["spec"])));
        }
    }
    server.uninstall().await;
    println!("{} inputs gave {values} values and {errors} errors", objects.len());
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert!(values > 1000 && values > errors, "{values} values and {errors} errors");
}

/// The schema of a field whose rules print the group's expressions.
fn probe(group: &Value) -> Value {
    let rules = items(&group["expressions"]).iter().enumerate().map(|(index, expression)| {
        let label = format!("{MARK}{}", text(expression));
        json!({
            "rule": format!("{index} < 0"),
            "messageExpression": format!("'%s: %s.'.format([{}, {}])", json!(label), text(expression)),
            "message": format!("{label}: error"),
        })
    });
    let mut schema =
        group.get("schema").cloned().unwrap_or(json!({"type": "string", "maxLength": 80}));
    schema["x-kubernetes-validations"] = rules.collect();
    schema
}

/// An object for each listed input, and some with a mutation of it.
fn inputs(subject: &Subject, groups: &Map<String, Value>) -> Vec<Value> {
    let mutations = if needs::full_run() { 10 } else { 1 };
    let (mut mutator, mut objects) = (Mutator::new(subject), Vec::new());
    for (name, group) in groups {
        for input in items(&group["inputs"]) {
            for round in 0..=mutations {
                let mut object = subject.blank();
                object["metadata"]["name"] = json!(format!("case-{}", objects.len()));
                object["spec"] = json!({name: input});
                if round > 0 {
                    mutator.slip(&mut object["spec"][name]);
                }
                objects.push(object);
            }
        }
    }
    objects
}

fn printed(faults: &Value) -> BTreeSet<String> {
    let lines = items(faults).iter().filter_map(|it| text(&it["message"]).split_once(MARK));
    lines.map(|(_, line)| line.to_owned()).collect()
}
