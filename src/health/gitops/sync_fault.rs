//! The faults that hold up a sync, and how to read the tools' messages about them.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use serde_json::Value;

use super::sync_delay::SyncDelay;
use crate::health::Symptom;
use crate::model::{Diagnosis, WhoActs, text};

/// Shown as the diagnosis's `rule`, behind `gitops-`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum SyncFault {
    Suspended,
    SourceFailing,
    NotCovered,
    OtherRevision,
    Dependency,
    BuildFailing,
    /// Something other than our object fails to apply, and takes ours with it.
    Blocked,
    Refused,
    Rewritten,
    PruneOff,
    FolderGone,
    InUse,
}

/// What differs from one attempt to the next, or is nobody's business.
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"[\w./-]*/kustomization-\d+/|<path to cached source>/|",
        r#"error when \w+ "[^"]*": |"#,
        r"\.? Retrying attempt #\d+ at \S+| \(retried \d+ times\)\.?|(://)[^/@\s]+@",
    ))
});

pub(super) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the tests compile these patterns")
}

impl SyncFault {
    pub fn rule(self) -> String {
        format!("gitops-{self}")
    }

    fn cause(self) -> &'static str {
        match self {
            Self::SourceFailing | Self::BuildFailing | Self::Rewritten => "gitops-render",
            Self::PruneOff | Self::FolderGone | Self::InUse => "deletion-blocked",
            _ => "gitops-apply",
        }
    }

    /// `message` is the object's own, and empty where its spec alone shows the fault.
    pub fn at(self, object: &Value, summary: String, message: &str) -> SyncDelay {
        let resource = format!("{}/{}", text(&object["kind"]), text(&object["metadata"]["name"]));
        self.about(resource, summary, message)
    }

    pub fn about(self, resource: String, summary: String, message: &str) -> SyncDelay {
        SyncDelay::from(Diagnosis {
            cause: self.cause().to_owned(),
            who_acts: WhoActs::Platform,
            message: if message.is_empty() { summary.clone() } else { tidy(message) },
            summary,
            resource,
            namespace: None,
            rule: Some(self.rule()),
            field: None,
            fix: None,
        })
    }
}

/// Who may read a diagnosis's `message`, beside those who may read everything. Its `summary` is
/// for all who may read the request.
#[derive(Debug, PartialEq, Eq)]
pub enum Audience<'a> {
    Requesters,
    /// It is about one object in this namespace.
    Namespace(&'a str),
    /// It is a tool's word on a whole folder or repository, and may quote any file.
    Platform,
}

pub fn audience_of(diagnosis: &Diagnosis) -> Audience<'_> {
    let is = |sync_fault: SyncFault| diagnosis.rule == Some(sync_fault.rule());
    let first_word = diagnosis.message.split(' ').next().filter(|it| is_object(it));
    match first_word.and_then(namespace_in) {
        Some(namespace) if is(SyncFault::Blocked) => Audience::Namespace(namespace),
        _ if [SyncFault::Blocked, SyncFault::BuildFailing, SyncFault::SourceFailing]
            .into_iter()
            .any(is) =>
        {
            Audience::Platform
        }
        _ => Audience::Requesters,
    }
}

/// For a reader who is not among its audience.
pub fn withhold_message(diagnosis: &mut Diagnosis) {
    diagnosis.message = format!("{} has the tool's own words", diagnosis.resource);
}

/// Whether a word is `Kind/name` or `Kind/namespace/name`.
pub fn is_object(word: &str) -> bool {
    word.contains('/') && word.starts_with(char::is_uppercase)
}

pub(super) fn namespace_in(object: &str) -> Option<&str> {
    object.split('/').collect_tuple().map(|(_, namespace, _)| namespace)
}

/// Flux lists the errors of several objects in one message.
pub fn first_error(message: &str) -> &str {
    let mut ends = message.match_indices([';', '\n']).map(|(at, _)| at);
    let is_next = |at: &usize| message[at + 1..].split_whitespace().next().is_some_and(is_object);
    &message[..ends.find(is_next).unwrap_or(message.len())]
}

pub fn symptom<'a>(object: &'a Value, reason: &'a str, message: &'a str) -> Symptom<'a> {
    let [api_version, kind] = ["apiVersion", "kind"].map(|key| text(&object[key]));
    Symptom { api_version, kind, name: text(&object["metadata"]["name"]), reason, message }
}

pub fn tidy(message: &str) -> String {
    NOISE.replace_all(message, "$1").trim().to_owned()
}

/// The end of the first line, since Go puts the cause last.
pub fn gist(message: &str) -> String {
    const LENGTH: usize = 120;
    let message = tidy(message);
    let line = message.lines().next().unwrap_or_default().trim_end_matches(['.', ':', ';', ' ']);
    let mut rests = line.match_indices(": ").map(|(at, _)| &line[at + 2..]);
    match Some(line).filter(|it| it.len() <= LENGTH).or_else(|| rests.find(|it| it.len() <= LENGTH))
    {
        Some(rest) => rest.to_owned(),
        None => format!("{}…", &line[..line.floor_char_boundary(LENGTH)]),
    }
}
