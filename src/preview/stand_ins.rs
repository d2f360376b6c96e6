//! Made-up values, for what is in a Secret and for what the cloud has yet to report.
//!
//! Nothing says which keys those will have. So there is one for each word of the Composition that
//! could be such a key. One too many does no harm.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Map, Value, json};

use super::protocol::Details;
use crate::model::Selector;

pub(super) const SECRET: &str = "secret-stand-in";
/// It is in every value that the cloud has yet to report.
pub(super) const LATER: &str = "known-later";

const USUAL_SECRET_KEYS: [&str; 10] = [
    "username",
    "password",
    "endpoint",
    "address",
    "host",
    "port",
    "url",
    "token",
    "kubeconfig",
    "credentials",
];
const USUAL_REPORTS: [&str; 5] = ["id", "arn", "name", "endpoint", "address"];
/// Fields that end in one of these hold text.
const REPORT_ENDINGS: [&str; 11] =
    ["id", "arn", "name", "endpoint", "address", "host", "hostname", "fqdn", "url", "link", "ip"];
/// A key of a connection Secret is looked for among the few words after one of these.
const SECRET_LEADS: [&str; 3] =
    ["connectionDetails", "ConnectionDetails", "fromConnectionSecretKey"];
const WORDS_AFTER_LEAD: usize = 3;
const MOST_KEYS: usize = 200;

/// For one pipeline.
pub(super) struct StandIns<'a> {
    steps: &'a Value,
    details: OnceCell<Details>,
    reports: OnceCell<Map<String, Value>>,
}

impl<'a> StandIns<'a> {
    pub fn new(steps: &'a Value) -> Self {
        Self { steps, details: OnceCell::new(), reports: OnceCell::new() }
    }

    /// For a connection Secret, or for a step's credentials.
    pub fn details(&self) -> &Details {
        self.details.get_or_init(|| {
            let words = words(self.steps, &['_', '-', '.']);
            let leads =
                (0..words.len()).filter(|at| SECRET_LEADS.iter().any(|it| words[*at].contains(it)));
            let near = leads.flat_map(|at| words[at..].iter().take(1 + WORDS_AFTER_LEAD));
            // A template may name the key as a field: `.connectionDetails.password`.
            let keys = near.flat_map(|it| [*it, it.rsplit('.').next().unwrap_or(it)]);
            let keys: BTreeSet<_> = keys.filter(|it| !it.is_empty()).collect();
            let keys = USUAL_SECRET_KEYS.into_iter().chain(keys).take(MOST_KEYS);
            keys.map(|key| (key.to_owned(), SECRET.into())).collect()
        })
    }

    /// The ids and addresses that a part may report once it is ready.
    pub fn reports(&self) -> &Map<String, Value> {
        self.reports.get_or_init(|| {
            let is_report = |word: &&str| {
                let last = &word[word.rfind(char::is_uppercase).unwrap_or_default()..];
                word.starts_with(char::is_lowercase)
                    && REPORT_ENDINGS.iter().any(|it| it.eq_ignore_ascii_case(last))
            };
            let keys: BTreeSet<_> = words(self.steps, &[]).into_iter().filter(is_report).collect();
            let value = |key: &str| match key == "arn" || key.ends_with("Arn") {
                // Templates take the region and the account out of one.
                true => format!("arn:aws:{LATER}:{LATER}:{LATER}:{LATER}"),
                false => LATER.to_owned(),
            };
            let keys = USUAL_REPORTS.into_iter().chain(keys).take(MOST_KEYS);
            keys.map(|key| (key.to_owned(), value(key).into())).collect()
        })
    }
}

/// In the place of one that a function asks for.
pub(super) fn secret(Selector { namespace, name, labels, .. }: &Selector) -> Value {
    let data: Value =
        USUAL_SECRET_KEYS.into_iter().map(|key| (key, STANDARD.encode(SECRET))).collect();
    let name = name.as_deref().unwrap_or(SECRET);
    let metadata = json!({"name": name, "namespace": namespace, "labels": labels});
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data})
}

/// Those of all keys and texts, in their order. A word has letters, digits and the `marks`.
fn words<'a>(value: &'a Value, marks: &[char]) -> Vec<&'a str> {
    let split = |text: &'a str| {
        text.split(|it: char| !it.is_ascii_alphanumeric() && !marks.contains(&it))
            .filter(|it| !it.is_empty())
    };
    match value {
        Value::String(text) => split(text).collect(),
        Value::Array(items) => items.iter().flat_map(|it| words(it, marks)).collect(),
        Value::Object(fields) => {
            fields.iter().flat_map(|(key, it)| split(key).chain(words(it, marks))).collect()
        }
        _ => Vec::new(),
    }
}
