//! Makes cases, puts each to both sides, and counts.

use std::cell::RefCell;
use std::fmt;

use futures::StreamExt;
use serde_json::{Value, json};

use super::mutate::Mutator;
use super::server::{self, Refusal, Server};
use super::subject::Subject;
use super::{items, ours, text};
use crate::support::cluster::Cluster;

/// Most of a subject's time goes into waiting for its CRD.
const SUBJECTS_AT_ONCE: usize = 16;
const CASES_PER_PROCESS: usize = 500;

#[derive(Debug, Default)]
pub struct Tally {
    definitions: usize,
    pub refused_definitions: usize,
    pub examples: usize,
    /// Values that a schema lists as `example`, and objects made up from a schema.
    samples: usize,
    pub mutations: usize,
    accepted: usize,
    refused: usize,
    updates: usize,
    /// Accepted updates that keep a value which a create would be refused for.
    pub forgiven: usize,
    /// Accepted by an apply, which drops fields, and refused by us and by a strict create.
    dropping_fields: usize,
    disagreements: Vec<String>,
}

struct Case {
    object: Value,
    old: Option<Value>,
    how: String,
    refusal: Option<Refusal>,
}

pub async fn run(cluster: &Cluster, subjects: Vec<Subject>, mutations: usize) -> Tally {
    let (namespace, tally) = (cluster.fresh_namespace().await, RefCell::default());
    let each = |subject| run_one(cluster, &namespace, subject, mutations, &tally);
    futures::stream::iter(&subjects).for_each_concurrent(SUBJECTS_AT_ONCE, each).await;
    println!("{}", tally.borrow());
    tally.into_inner()
}

async fn run_one(
    cluster: &Cluster,
    namespace: &str,
    subject: &Subject,
    mutations: usize,
    tally: &RefCell<Tally>,
) {
    tally.borrow_mut().definitions += 1;
    tally.borrow_mut().examples += subject.examples.len();
    if let Some(refusal) = server::refusal_of_crd(cluster, &subject.crd).await {
        let entry =
            ours::validate(&[&subject.definition], &[&subject.blank()], &[]).await.remove(0);
        let mut tally = tally.borrow_mut();
        tally.refused_definitions += 1;
        if !entry["errors"].to_string().contains("unknown_product") {
            let why = &refusal["message"];
            tally.disagreements.push(format!("{}: we take a CRD that fails: {why}", subject.title));
        }
        return;
    }

    let server = Server::install(cluster, &subject.crd, namespace).await;
    let cases = make_cases(&server, subject, mutations).await;
    tally.borrow_mut().samples += cases.len() - mutations - subject.examples.len();
    tally.borrow_mut().mutations += mutations;
    for batch in cases.chunks(CASES_PER_PROCESS) {
        let objects: Vec<_> = batch.iter().map(|case| &case.object).collect();
        let old: Vec<_> = batch.iter().filter_map(|case| case.old.as_ref()).collect();
        let entries = ours::validate(&[&subject.definition], &objects, &old).await;
        for (case, entry) in batch.iter().zip(entries) {
            let drops_fields = case.refusal.is_none()
                && entry["valid"] == false
                && items(&entry["errors"]).iter().all(|it| it["code"] == "unknown_field")
                && server.finds_unknown_fields(&case.object).await;
            tally.borrow_mut().count(&subject.title, case, &entry, drops_fields);
        }
    }
    server.uninstall().await;
}

/// What the server accepts is mutated further, so that most cases lie close to the border.
async fn make_cases(server: &Server<'_>, subject: &Subject, mutations: usize) -> Vec<Case> {
    let mut mutator = Mutator::new(subject);
    let (mut cases, mut valid) = (Vec::<Case>::new(), Vec::new());
    let name = |object: &Value, number: usize| {
        let stem = text(&object["metadata"]["name"]).split("--").next().unwrap().to_owned();
        format!("{stem:.40}--{number}")
    };

    let examples = subject.examples.iter().map(|it| (it.clone(), "an example".to_owned()));
    for (mut object, how) in examples.chain(mutator.samples()) {
        let name = name(&object, cases.len());
        server.place(&mut object, &name);
        let refusal = server.refusal_of(&object).await;
        valid.extend((refusal.is_none() && !how.starts_with("set")).then(|| object.clone()));
        cases.push(Case { object, old: None, how, refusal });
    }

    for _ in 0..mutations {
        let mut object = mutator.pick(&valid).unwrap_or(&cases[0].object).clone();
        let name = name(&object, cases.len());
        server.place(&mut object, &name);
        let (mut old, mut how) = (None, String::new());
        if mutator.chance(0.45) && subject.is_stored_as_written(&object) {
            let mut earlier = object.clone();
            if mutator.chance(0.5) {
                how = format!("before: {}; ", mutator.mutate_spec(&mut earlier));
            }
            if server.store(&earlier).await {
                (old, object) = (Some(earlier.clone()), earlier);
            }
        }
        let is_in_spec = mutator.chance(0.9);
        how += &match is_in_spec {
            true => mutator.mutate_spec(&mut object),
            false => mutator.mutate_envelope(&mut object, old.is_none()),
        };
        let refusal = server.refusal_of(&object).await;
        if refusal.is_none() && old.is_none() && is_in_spec && !how.contains("unknown") {
            valid.push(object.clone());
        }
        cases.push(Case { object, old, how, refusal });
    }
    cases
}

impl Tally {
    fn count(&mut self, title: &str, case: &Case, entry: &Value, drops_fields: bool) {
        let warnings = items(&entry["warnings"]);
        let is_forgiven = warnings.iter().any(|it| text(&it["hint"]).contains("lets this stand"));
        self.accepted += usize::from(case.refusal.is_none());
        self.refused += usize::from(case.refusal.is_some());
        self.updates += usize::from(case.old.is_some());
        self.forgiven += usize::from(is_forgiven && case.refusal.is_none());
        self.dropping_fields += usize::from(drops_fields);

        let problem = match (&case.refusal, entry["valid"] == true) {
            _ if warnings.iter().any(|it| it["code"] == "rule_not_evaluated") => {
                "a rule was left out"
            }
            (Some(_), true) => "WE ACCEPT WHAT THE SERVER REFUSES",
            (None, false) if !drops_fields => "we refuse what the server accepts",
            (Some(refusal), false) if misses_a_field(refusal, entry) => "we miss one of its faults",
            _ => return,
        };
        let Case { object, old, how, refusal } = case;
        let theirs = refusal.as_ref().map_or("accepted", |it| text(&it["message"]));
        let ours = json!([entry["errors"], entry["warnings"]]).to_string();
        let [new, old] = [Some(object), old.as_ref()].map(|it| json!(it).to_string());
        self.disagreements.push(format!(
            "{title}: {problem}\n  case: {how:.300}\n  server: {theirs:.600}\n  we: {ours:.600}\n  \
             new: {new:.1500}\n  old: {old:.1500}"
        ));
    }

    pub fn assert_agreement(&self) {
        let shown = &self.disagreements[..self.disagreements.len().min(40)];
        assert!(shown.is_empty(), "{self}\n\n{}", shown.join("\n\n"));
    }

    /// Agreement means little if nearly all cases go one way.
    pub fn assert_balance(&self) {
        let fifth = (self.accepted + self.refused) / 5;
        assert!(self.accepted > fifth && self.refused > fifth, "{self}");
        assert!(self.updates > self.mutations / 5, "{self}");
    }
}

/// Whether the server names a field that has no fault of ours at, in or around it.
fn misses_a_field(refusal: &Refusal, entry: &Value) -> bool {
    let plain = |fault: &Value| -> String {
        let steps = text(&fault["field"]).split(['.', '[', ']', '"']);
        steps.filter(|it| it.contains(char::is_alphabetic)).map(|it| format!("{it}.")).collect()
    };
    let ours: Vec<_> = items(&entry["errors"]).iter().map(plain).collect();
    let causes = items(&refusal["details"]["causes"]).iter().map(plain);
    causes
        .filter(|theirs| theirs.starts_with("spec.") || theirs.starts_with("metadata."))
        .any(|theirs| !ours.iter().any(|it| it.starts_with(&theirs) || theirs.starts_with(it)))
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [
            (self.definitions, "definitions"),
            (self.refused_definitions, "of them refused"),
            (self.examples, "examples"),
            (self.samples, "samples"),
            (self.mutations, "mutations"),
            (self.updates, "updates"),
            (self.accepted, "accepted by the server"),
            (self.refused, "refused by it"),
            (self.forgiven, "forgiven an old fault"),
            (self.dropping_fields, "refused by us for fields that an apply drops"),
            (self.disagreements.len(), "disagreements"),
        ];
        f.write_str(&counts.map(|(count, what)| format!("{count} {what}")).join(", "))
    }
}
