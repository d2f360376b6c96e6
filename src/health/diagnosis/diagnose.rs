//! Diagnosing a symptom by the operator's rules, then by the built-in ones.

use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use serde_json::Value;

use super::rule;
use super::rule_set::RuleSet;
use super::symptom::Symptom;
use super::text::Text;
use super::trace::Spec;
use crate::model::{Diagnosis, WhoActs};

static RULE_FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/health/diagnosis/rules");

/// Compiled when the first fault is met, so that a start does not wait for it.
pub(super) static BUILT_IN: LazyLock<RuleSet> = LazyLock::new(|| {
    let files = RULE_FILES.files().map(|it| (it.path().display().to_string(), it.contents()));
    let rules = rule::read_all(files).expect("the tests read the built-in rules");
    RuleSet::new(rules).expect("the tests compile the built-in rules")
});

pub struct Rules {
    own: RuleSet,
}

impl Rules {
    /// The built-in rules, behind the operator's own, which come as file names and contents.
    pub fn new(files: &[(String, Vec<u8>)]) -> anyhow::Result<Self> {
        let rules = rule::read_all(files.iter().map(|(name, bytes)| (name.clone(), &bytes[..])))?;
        rules.iter().try_for_each(rule::Rule::check_patterns)?;
        Ok(Self { own: RuleSet::new(rules)? })
    }

    pub fn has(&self, id: &str) -> bool {
        self.own.rules.iter().chain(&BUILT_IN.rules).any(|rule| rule.id == id)
    }

    pub fn is_cause(name: &str) -> bool {
        <rule::Cause as strum::IntoEnumIterator>::iter().any(|cause| cause.to_string() == name)
    }

    /// `requested` is the root of the object's tree, in whose spec the value at fault is sought.
    pub fn diagnose(&self, symptom: &Symptom, requested: Option<&Value>) -> Diagnosis {
        let resource = format!("{}/{}", symptom.kind, symptom.name);
        let mut diagnosis = Diagnosis {
            namespace: None,
            cause: "unknown".to_owned(),
            who_acts: WhoActs::Platform,
            summary: format!("{resource} reports an error that no rule knows"),
            resource,
            message: symptom.message.to_owned(),
            rule: None,
            field: None,
            fix: None,
        };
        let text = Text::of(symptom);
        let spec = Spec::of(requested);
        // An operator may well mean a name, such as that of a webhook. Our rules never do.
        let rule = self.own.best(symptom, &text, &[]).or_else(|| {
            BUILT_IN.best(symptom, &text, &text.names(spec.texts().chain([symptom.name])))
        });
        let Some(rule) = rule else {
            diagnosis.summary += &text.gist().map_or(".".to_owned(), |it| format!(": {it}."));
            return diagnosis;
        };

        let subject = rule.subject_in(&text);
        diagnosis.field = spec.trace(&text, subject.as_deref(), |path| rule.concerns(path));
        let traced = rule.if_traced.filter(|_| diagnosis.field.is_some());
        diagnosis.who_acts = traced.unwrap_or(rule.who_acts);
        diagnosis.summary = rule.summary(&diagnosis.resource, subject.as_deref());
        if let Some(field) = &diagnosis.field {
            diagnosis.summary += &format!(" See {field}.");
        }
        diagnosis.cause = rule.cause.to_string();
        diagnosis.rule = Some(rule.id.clone());
        diagnosis
    }
}
