//! The faults on a commit's way, and the words for those that both tools share.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use serde_json::Value;

use super::route::{Case, Verdict};
use super::{SyncDelay, text};
use crate::health::Symptom;
use crate::model::{Diagnosis, WhoActs};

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

/// What an API server says of an object's content, as opposed to the tool's rights or the setup.
const ABOUT_CONTENT: [&str; 5] = [
    " is invalid",
    "denied the request",
    "denied request",
    "failed to create typed patch object",
    "unknown field",
];

static FILE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\w./-]*[\w-]\.(?:ya?ml|json)\b"));

/// What differs from one attempt to the next, or is nobody's business.
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"[\w./-]*/kustomization-\d+/|<path to cached source>/|",
        r#"error when \w+ "[^"]*": |"#,
        r"\.? Retrying attempt #\d+ at \S+| \(retried \d+ times\)\.?|(://)[^/@\s]+@",
    ))
});

fn pattern(source: &str) -> Regex {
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

/// Whether a word is `Kind/name` or `Kind/namespace/name`.
pub fn is_object(word: &str) -> bool {
    word.contains('/') && word.starts_with(char::is_uppercase)
}

fn namespace_in(object: &str) -> Option<&str> {
    object.split('/').collect_tuple().map(|(_, namespace, _)| namespace)
}

/// Flux lists the errors of several objects in one message.
pub fn first_error(message: &str) -> &str {
    let mut ends = message.match_indices([';', '\n']).map(|(at, _)| at);
    let is_next = |at: &usize| message[at + 1..].split_whitespace().next().is_some_and(is_object);
    &message[..ends.find(is_next).unwrap_or(message.len())]
}

impl From<Diagnosis> for SyncDelay {
    fn from(diagnosis: Diagnosis) -> Self {
        let waiting_for = format!("the sync, which is held up: {}", diagnosis.summary);
        Self { waiting_for, diagnosis: Some(diagnosis.into()) }
    }
}

impl Case<'_> {
    pub fn build_failing(&self, message: &str) -> Verdict {
        let (route, message) = (self.route, tidy(message));
        let own = self.delivery.path.rsplit('/').next().unwrap_or_default();
        let file = FILE.find(&message).map(|it| it.as_str().trim_start_matches("./"));
        let why = match file {
            Some(file) if [own, self.delivery.path].contains(&file) => {
                format!(": it fails at {own}")
            }
            Some(_) => ": another file is at fault".to_owned(),
            None => String::new(),
        };
        let summary = format!("{route} cannot build {}{why}.", route.place());
        self.fault(SyncFault::BuildFailing, summary, &message)
    }

    /// `culprit` is the object that fails, where the tool names one.
    pub fn blocked(&self, culprit: Option<&str>, message: &str) -> Verdict {
        let Some(culprit) = culprit else {
            return self.fault(SyncFault::Blocked, format!("{} cannot sync.", self.route), message);
        };
        // The API server quotes the values that it refuses, and the pull request shows this too.
        let own = self.delivery.resource.namespace.as_deref();
        let message = match first_error(message) {
            _ if own.is_none() || namespace_in(culprit) != own => {
                format!("{} has the reason why {culprit} fails", self.route)
            }
            words if words.starts_with(culprit) => words.to_owned(),
            words => format!("{culprit} fails: {words}"),
        };
        self.fault(
            SyncFault::Blocked,
            format!("{} is stopped by another object.", self.route),
            &message,
        )
    }

    /// The API server has turned down the change to our own object.
    pub fn refused(&self, message: &str) -> Verdict {
        let (resource, object) = (self.delivery.resource, self.route.object);
        let (sync_fault, summary) = match message.contains("This resource is in-use by") {
            true => (SyncFault::InUse, format!("A Usage keeps {resource} from being deleted.")),
            false => {
                (SyncFault::Refused, format!("The cluster refuses {resource}: {}.", gist(message)))
            }
        };
        let is_requesters = ABOUT_CONTENT.iter().any(|it| message.contains(it));
        let mut sync_delay = sync_fault.at(object, summary, message);
        if let Some(diagnosis) = sync_delay.diagnosis.as_mut().filter(|_| is_requesters) {
            let symptom = symptom(object, "", message);
            diagnosis.who_acts = WhoActs::Requester;
            diagnosis.field = self.rules.diagnose(&symptom, Some(self.delivery.manifest)).field;
        }
        Verdict::Held(sync_delay)
    }

    pub fn prune_off(&self, why: &str) -> Verdict {
        let summary = format!("{} will not delete {}: {why}.", self.route, self.delivery.resource);
        self.fault(SyncFault::PruneOff, summary, "")
    }

    pub fn folder_gone(&self) -> SyncDelay {
        let Self { route, .. } = self;
        let summary = format!(
            "{route} deletes nothing, since {} went with its last file. Add a .gitkeep there.",
            route.place()
        );
        SyncFault::FolderGone.at(route.object, summary, "")
    }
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
