//! What `sandbox.claimdesk.io/fail` asks for, and whether it still holds.

use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;

use super::values::{Scalar, scalars};
use crate::manifest;

const ANNOTATION: &str = "sandbox.claimdesk.io/fail";

static MODES: LazyLock<Vec<Mode>> = LazyLock::new(|| {
    let documents = manifest::read(include_bytes!("failure_modes.yaml"))
        .expect("the tests read the failure modes");
    Vec::deserialize(&documents[0].object).expect("the tests try every failure mode")
});

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Mode {
    names: Vec<String>,
    effect: Effect,
    #[serde(default)]
    leaf: Leaf,
    #[serde(default)]
    ends: Ends,
    #[serde(default)]
    message: String,
    /// Stands for `{value}` when the spec has none to blame.
    #[serde(default)]
    placeholder: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    /// The cloud refuses a call that the provider made in the background.
    Refused,
    /// The same, caught between two attempts, when `Synced` is true again.
    RefusedQuietly,
    /// The provider fails with this event.
    Error(String),
    /// The provider fails with a user's text.
    Custom,
    Slow,
    Paused,
    Undeletable,
    Uncomposed,
    Rejected,
    Unreadable,
    Drift,
    Flipping,
    Flux(SyncFault),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SyncFault {
    NotFetched,
    Suspended,
    NotCovered,
    PruneOff,
    BuildFailed,
    ApplyFailed,
}

/// The two managed resources of a tree.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Leaf {
    #[default]
    Instance,
    Link,
}

/// What ends a failure, besides removing the annotation.
#[derive(Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Ends {
    #[default]
    Never,
    /// Changing a value, in a field whose path has one of these words; the likeliest comes first.
    Value(Vec<String>),
    /// Asking again for what the cloud has.
    Revert,
    /// Adding another resource beside it.
    Companion,
}

/// What follows `=`.
#[derive(Clone, PartialEq, Eq)]
enum Scope {
    Usual,
    Named(String),
    Always,
}

pub struct Failure {
    written: String,
    mode: Mode,
    scope: Scope,
    /// The value that failed first, or none if the spec had none. Unset until then.
    blamed: Option<Option<Scalar>>,
    has_companion: bool,
}

/// A failure that holds now.
pub struct InjectedFault {
    pub effect: Effect,
    pub leaf: Leaf,
    pub message: String,
}

impl Failure {
    /// `before` is kept while the annotation is the same, since it knows what failed first.
    pub fn of(manifest: &Value, before: Option<Self>) -> Option<Self> {
        let written = manifest["metadata"]["annotations"][ANNOTATION].as_str()?;
        if before.as_ref().is_some_and(|it| it.written == written) {
            return before;
        }
        let (name, scope) = match written.split_once('=').map(|(name, it)| (name, it.trim())) {
            Some((name, "*")) => (name, Scope::Always),
            Some((name, value)) => (name, Scope::Named(value.to_owned())),
            None => (written, Scope::Usual),
        };
        let known = MODES.iter().find(|mode| mode.names.iter().any(|it| it == name.trim()));
        let (mode, scope) = match (known, written) {
            (Some(mode), _) => (mode.clone(), scope),
            (None, "false") => return None,
            (None, "true") => (Mode::custom(ANNOTATION), Scope::Usual),
            (None, text) => (Mode::custom(text), Scope::Usual),
        };
        Some(Self { written: written.to_owned(), mode, scope, blamed: None, has_companion: false })
    }

    pub fn sync_fault(&self) -> Option<SyncFault> {
        if let Effect::Flux(sync_fault) = self.mode.effect { Some(sync_fault) } else { None }
    }

    pub fn awaits_companion(&self) -> bool {
        self.mode.ends == Ends::Companion && !self.has_companion
    }

    /// Tells the failure of the resource `own` that this manifest has appeared beside it.
    pub fn meet(&mut self, own: &str, other: &Value) {
        let name = other["metadata"]["name"].as_str().unwrap_or_default();
        self.has_companion |= match &self.scope {
            Scope::Always => false,
            Scope::Named(named) => name == named,
            Scope::Usual => {
                name == own
                    || name.starts_with(&format!("{own}-"))
                    || scalars(&other["spec"]).iter().any(|it| it.text == own)
            }
        };
    }

    /// `wanted` are the requested values, and `cloud` those that the cloud has, once it has any.
    pub fn inject(&mut self, wanted: &Value, cloud: Option<&Value>) -> Option<InjectedFault> {
        let (now, then) = (scalars(wanted), cloud.map(scalars).unwrap_or_default());
        let is_always = self.scope == Scope::Always;
        let blamed = match (&self.mode.ends, &self.scope) {
            (Ends::Companion, _) if self.has_companion => return None,
            (Ends::Companion, _) => None,
            (_, Scope::Named(value)) => Some(now.iter().find(|it| it.text == *value)?.clone()),
            (Ends::Never, _) => None,
            (Ends::Value(words), _) => {
                let suspects = suspects(&now, words);
                match self.blamed.get_or_insert_with(|| suspects.first().cloned()) {
                    _ if is_always => suspects.first().cloned(),
                    Some(first) => Some(suspects.into_iter().find(|it| it.text == first.text)?),
                    None if suspects.is_empty() => None,
                    None => return None,
                }
            }
            (Ends::Revert, _) if cloud.is_some_and(|it| it != wanted) => {
                let set = now.iter().find(|it| !then.contains(it)).cloned();
                let dropped = then.iter().find(|it| !now.contains(it)).map(Scalar::emptied);
                self.blamed.insert(set.or(dropped)).clone()
            }
            (Ends::Revert, _) => self.blamed.clone().filter(|_| is_always)?,
        };
        let old = blamed.as_ref().and_then(|blamed| then.iter().find(|it| it.path == blamed.path));
        let Mode { effect, leaf, message, placeholder, .. } = &self.mode;
        let message = match effect {
            Effect::Custom => message.clone(),
            _ => message
                .replace("{field}", blamed.as_ref().map_or("", Scalar::key))
                .replace("{old}", old.map_or("", |it| &it.text))
                .replace("{value}", blamed.as_ref().map_or(placeholder, |it| &it.text)),
        };
        Some(InjectedFault { effect: effect.clone(), leaf: *leaf, message })
    }
}

impl Mode {
    fn custom(text: &str) -> Self {
        Self {
            names: Vec::new(),
            effect: Effect::Custom,
            leaf: Leaf::Instance,
            ends: Ends::Never,
            message: format!("simulated failure: {text}"),
            placeholder: String::new(),
        }
    }
}

/// The values in fields that these words describe. A number, such as `minSize`, is a count.
fn suspects(values: &[Scalar], words: &[String]) -> Vec<Scalar> {
    let described = words.iter().flat_map(|word| {
        values
            .iter()
            .filter(move |it| it.is_text && it.path.to_string().to_lowercase().contains(word))
    });
    described.cloned().collect()
}
