//! The cloud's own word for how a resource is doing, such as `CREATE_FAILED` in `atProvider.status`.
//!
//! Upjet calls whatever exists `Ready`, so this is often the only sign of a fault. Providers put
//! the word at any depth and under many keys, beside settings that look the same.

use heck::ToSnakeCase;
use serde_json::{Map, Value};

use crate::model::{FieldPath, items};

/// These mean a fault under any key that holds a state.
const BROKEN: [&str; 9] = [
    "failed",
    "failure",
    "error",
    "errored",
    "impaired",
    "incompatible",
    "inaccessible",
    "insufficient",
    "blackhole",
];
/// Elsewhere than in the resource's own state, these may be settings.
const UNUSABLE: [&str; 7] =
    ["full", "degraded", "unhealthy", "suspended", "rejected", "expired", "revoked"];
const UNDER_WAY: [&str; 14] = [
    "creating",
    "provisioning",
    "pending",
    "initializing",
    "starting",
    "updating",
    "modifying",
    "upgrading",
    "reconciling",
    "rebooting",
    "restoring",
    "stopping",
    "deleting",
    "progress",
];
/// A key that begins with one of these holds a wish or the past.
const NOT_THE_PRESENT: [&str; 8] =
    ["desired", "target", "expected", "initial", "default", "last", "latest", "previous"];
/// A key that ends with one of these holds the past, or what users have written.
const NOT_THE_CLOUDS: [&str; 13] = [
    "history",
    "tags",
    "all",
    "labels",
    "annotations",
    "metadata",
    "variables",
    "parameters",
    "outputs",
    "values",
    "data",
    "manifest",
    "response",
];
const LONGEST_WORD: usize = 64;
const LONGEST_REASON: usize = 2000;

/// From the least to the most telling.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Meaning {
    UnderWay,
    Stopped,
    Broken,
}

#[derive(Debug)]
pub(super) struct CloudState {
    pub meaning: Meaning,
    pub field: FieldPath,
    pub word: String,
    /// What the cloud says beside it, such as a Helm release's description.
    pub reason: Option<String>,
    /// It was so before the spec last changed, and that change may be the mend.
    pub predates_spec: bool,
}

impl CloudState {
    /// The worst state that the object reports. None when all is well, or nothing is said.
    pub fn read(object: &Value) -> Option<Self> {
        let spec = &object["spec"];
        let mut search = Search { kind: object["kind"].as_str()?, path: Vec::new(), worst: None };
        search
            .visit(&object["status"]["atProvider"], &[&spec["forProvider"], &spec["initProvider"]]);
        search.worst
    }

    /// Follows the object's name in a sentence.
    pub fn phrase(&self) -> String {
        format!("is {} in the cloud, says {}", self.word, self.field)
    }
}

struct Search<'a> {
    kind: &'a str,
    /// From `atProvider` down. Few objects have a state to name, so no `FieldPath` is kept up.
    path: Vec<Result<&'a str, usize>>,
    worst: Option<CloudState>,
}

impl<'a> Search<'a> {
    /// `settings` are what the spec has at the same place.
    fn visit(&mut self, reported: &'a Value, settings: &[&Value]) {
        match reported {
            Value::Object(fields) => {
                for (key, value) in fields {
                    self.path.push(Ok(key));
                    match value {
                        Value::String(word) if names_state(key) && !is_set(settings, key) => {
                            self.consider(key, word, fields, settings);
                        }
                        Value::Object(_) | Value::Array(_) if is_the_clouds_present(key) => {
                            self.visit(value, &Vec::from_iter(settings.iter().map(|it| &it[key])));
                        }
                        _ => {}
                    }
                    self.path.pop();
                }
            }
            Value::Array(reported) => {
                // The cloud may reorder a list, so what any item sets is a setting in all.
                let mut merged = Map::new();
                for item in settings.iter().flat_map(|it| items(it)).filter_map(Value::as_object) {
                    merged.extend(item.clone());
                }
                let merged = Value::Object(merged);
                for (index, item) in reported.iter().enumerate() {
                    self.path.push(Err(index));
                    self.visit(item, &[&merged]);
                    self.path.pop();
                }
            }
            _ => {}
        }
    }

    fn consider(
        &mut self,
        key: &str,
        word: &str,
        beside: &Map<String, Value>,
        settings: &[&Value],
    ) {
        let Some(meaning) = meaning(word, self.is_own_state(key)) else { return };
        if self.worst.as_ref().is_some_and(|it| it.meaning >= meaning) {
            return;
        }
        let field = self.path.iter().fold(FieldPath::from("status.atProvider"), |at, step| {
            step.map_or_else(|index| at.index(index), |key| at.key(key))
        });
        let mut reasons =
            beside.iter().filter(|(key, _)| names_reason(key) && !is_set(settings, key));
        let reason = reasons.find_map(|(_, it)| it.as_str().filter(|it| !it.is_empty()));
        self.worst = Some(CloudState {
            meaning,
            field,
            word: word.to_owned(),
            reason: reason.map(|it| it.chars().take(LONGEST_REASON).collect()),
            predates_spec: false,
        });
    }

    /// Such as `status` or `instanceState` of an Instance, but not its `accelerationStatus`.
    fn is_own_state(&self, key: &str) -> bool {
        let key = key.to_lowercase();
        let subject = ["status", "state", "phase"].iter().find_map(|it| key.strip_suffix(it));
        self.path.len() == 1
            && subject.is_some_and(|it| {
                ["", "health", "lifecycle", "provisioning"].contains(&it)
                    || it.ends_with(&self.kind.to_lowercase())
            })
    }
}

fn meaning(word: &str, is_own_state: bool) -> Option<Meaning> {
    let is_word = word.len() <= LONGEST_WORD && word.split(' ').count() <= 3;
    let words = is_word.then(|| word.to_snake_case())?;
    let has = |these: &[&str]| words.split('_').any(|it| these.contains(&it));
    match () {
        () if has(&["no", "not", "none"]) => None,
        // An alarm that has yet to get its metric.
        () if has(&["data"]) => None,
        () if has(&BROKEN) || is_own_state && has(&UNUSABLE) => Some(Meaning::Broken),
        () if is_own_state && has(&["stopped"]) => Some(Meaning::Stopped),
        // A parameter that applies at the next restart is not being worked on.
        () if has(&["reboot", "maintenance"]) => None,
        () => has(&UNDER_WAY).then_some(Meaning::UnderWay),
    }
}

fn is_set(settings: &[&Value], key: &str) -> bool {
    settings.iter().any(|it| !it[key].is_null())
}

fn names_state(key: &str) -> bool {
    let ends = ["status", "Status", "state", "State", "phase", "Phase"];
    ends.iter().any(|it| key.ends_with(it)) && is_the_clouds_present(key)
}

/// A bare `description` is the user's.
fn names_reason(key: &str) -> bool {
    ["reason", "message"].contains(&key)
        || ["Reason", "Message", "Details", "Description"].iter().any(|it| key.ends_with(it))
}

fn is_the_clouds_present(key: &str) -> bool {
    let key = key.to_snake_case();
    let first = key.split('_').next().unwrap_or_default();
    let last = key.rsplit('_').next().unwrap_or_default();
    !NOT_THE_PRESENT.contains(&first) && !NOT_THE_CLOUDS.contains(&last)
}
