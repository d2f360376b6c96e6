//! One rule, as a file gives it.

use std::ops::Range;
use std::sync::OnceLock;

use anyhow::{Context, bail, ensure};
use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;
use serde_json::Value;
use wildmatch::WildMatch;

use super::symptom::Symptom;
use super::text::Text;
use crate::manifest;
use crate::model::{FieldPath, WhoActs, split_api_version};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, strum::Display, strum::EnumIter)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Cause {
    Credentials,
    ProviderConfig,
    Permission,
    ApiDisabled,
    Quota,
    Capacity,
    InvalidParameter,
    NotFoundDependency,
    NameConflict,
    ImmutableField,
    WaitingOnReference,
    LookDeeper,
    Composition,
    FunctionUnavailable,
    CreateResultUnknown,
    DeletionBlocked,
    Throttling,
    Transient,
    GitopsRender,
    GitopsApply,
    ProviderBug,
    Unknown,
}

/// How much a match proves, from least to most.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rank {
    /// An HTTP status, or a single word.
    Fallback,
    /// A code or phrase that many faults share.
    General,
    #[default]
    Specific,
    /// Settles the cause, whatever error it wraps.
    Decisive,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Rule {
    pub id: String,
    pub cause: Cause,
    pub who_acts: WhoActs,
    /// Who acts instead when the fault is traced to a field of the request.
    pub if_traced: Option<WhoActs>,
    #[serde(default)]
    pub rank: Rank,
    summary: String,
    #[serde(default)]
    codes: Vec<String>,
    #[serde(default)]
    patterns: Vec<String>,
    #[serde(default)]
    unless: Vec<String>,
    #[serde(default)]
    kinds: Vec<String>,
    #[serde(default)]
    subject: Vec<String>,
    #[serde(default)]
    fields: Vec<String>,
    #[serde(skip)]
    file: String,
    #[serde(skip)]
    compiled: OnceLock<Option<Compiled>>,
}

struct Compiled {
    signatures: Vec<Regex>,
    unless: Vec<Regex>,
    subject: Vec<Regex>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a map with the key `rules`")]
struct File {
    rules: Option<Vec<Value>>,
}

/// The rules of these files, in order.
pub fn read_all<'a>(files: impl Iterator<Item = (String, &'a [u8])>) -> anyhow::Result<Vec<Rule>> {
    let mut rules = Vec::<Rule>::new();
    for (file, bytes) in files {
        for (index, written) in entries(bytes).context(file.clone())?.iter().enumerate() {
            let label = written["id"].as_str().map_or((index + 1).to_string(), str::to_owned);
            let rule = Rule::read(written).with_context(|| format!("{file}: rule {label}"))?;
            if let Some(first) = rules.iter().find(|it| it.id == rule.id) {
                bail!("{file}: rule {label}: {} has a rule with this id already", first.file);
            }
            rules.push(Rule { file: file.clone(), ..rule });
        }
    }
    Ok(rules)
}

fn entries(bytes: &[u8]) -> anyhow::Result<Vec<Value>> {
    let mut entries = Vec::new();
    for document in manifest::read(bytes)? {
        ensure!(document.object.is_object(), "expected a map with the key `rules`");
        let file: File = serde_path_to_error::deserialize(document.object)?;
        entries.extend(file.rules.into_iter().flatten());
    }
    Ok(entries)
}

impl Rule {
    fn read(written: &Value) -> anyhow::Result<Self> {
        let rule: Self = serde_path_to_error::deserialize(written)?;
        ensure!(!rule.id.trim().is_empty(), "id: must not be empty");
        ensure!(rule.signatures().next().is_some(), "give at least one of `codes` and `patterns`");
        ensure!(!rule.summary.trim().is_empty(), "summary: must not be empty");
        ensure!(
            !rule.summary("", None).contains('{'),
            "summary: only {{resource}} and {{subject}} can be filled in"
        );
        ensure!(
            !rule.summary.contains("{subject}") || !rule.subject.is_empty(),
            "summary: {{subject}} needs a pattern under `subject`"
        );
        ensure!(
            rule.if_traced.is_none() || !rule.fields.is_empty(),
            "ifTraced: nothing is traced without `fields`"
        );
        Ok(rule)
    }

    pub fn check_patterns(&self) -> anyhow::Result<()> {
        self.compile().map(drop).with_context(|| format!("{}: rule {}", self.file, self.id))
    }

    fn compile(&self) -> anyhow::Result<Compiled> {
        let signatures = self.signatures().map(|it| compile(&it)).collect::<Result<_, _>>();
        let unless = self.unless.iter().map(|it| compile(it)).collect::<Result<_, _>>();
        let subject = self.subject.iter().map(|pattern| {
            let regex = compile(pattern)?;
            ensure!(regex.captures_len() > 1, "`{pattern}` has no group to capture");
            Ok(regex)
        });
        Ok(Compiled {
            signatures: signatures.context("codes and patterns")?,
            unless: unless.context("unless")?,
            subject: subject.collect::<Result<_, _>>().context("subject")?,
        })
    }

    fn compiled(&self) -> Option<&Compiled> {
        self.compiled.get_or_init(|| self.compile().ok()).as_ref()
    }

    /// Every expression that is a signature of this fault.
    pub fn signatures(&self) -> impl Iterator<Item = String> {
        let codes = self.codes.iter().map(|it| regex::escape(it).replace(r"\*", r"\w*"));
        let codes = codes.collect::<Vec<_>>().join("|");
        let codes = (!self.codes.is_empty())
            .then(|| format!(r"\b(?-i:(?:{codes})(?:Exception|Fault|Error)?)\b"));
        codes.into_iter().chain(self.patterns.iter().cloned())
    }

    /// Where one of [`Self::signatures`] last stands in the text, other than inside a name.
    pub fn find(
        &self,
        signature: usize,
        text: &Text,
        names: &[Range<usize>],
    ) -> Option<Range<usize>> {
        let found = self
            .compiled()?
            .signatures
            .get(signature)?
            .find_iter(text.bytes())
            .map(|it| it.range());
        found
            .filter(|it| !names.iter().any(|name| name.start <= it.start && it.end <= name.end))
            .last()
    }

    pub fn applies_to(&self, symptom: &Symptom, text: &Text) -> bool {
        let (group, _) = split_api_version(symptom.api_version);
        let kind = format!("{}.{group}", symptom.kind);
        (self.kinds.is_empty() || self.kinds.iter().any(|it| is_like(it, &kind)))
            && self
                .compiled()
                .is_some_and(|it| !it.unless.iter().any(|it| it.is_match(text.bytes())))
    }

    /// The thing that the message is about, if it is safe to repeat.
    pub fn subject_in(&self, text: &Text) -> Option<String> {
        let captures = self.compiled()?.subject.iter().filter_map(|it| it.captures(text.bytes()));
        let groups = captures.filter_map(|it| it.iter().skip(1).flatten().next());
        groups.filter_map(|it| text.quotable(it.range())).next().map(str::to_owned)
    }

    /// Whether this field of a request could hold the value at fault.
    pub fn concerns(&self, field: &FieldPath) -> bool {
        self.fields.iter().any(|it| is_like(it, &field.to_string()))
    }

    pub fn summary(&self, resource: &str, subject: Option<&str>) -> String {
        let filled = match subject {
            Some(subject) => self.summary.replace("{subject}", subject),
            None => [" ({subject})", " {subject}", "{subject}"]
                .iter()
                .fold(self.summary.clone(), |text, gap| text.replace(gap, "")),
        };
        filled.replace("{resource}", resource).split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

/// Without Unicode classes, which would make compiling many times slower.
fn compile(pattern: &str) -> anyhow::Result<Regex> {
    let regex = RegexBuilder::new(pattern).unicode(false).case_insensitive(true).build()?;
    ensure!(!regex.is_match(b""), "`{pattern}` matches every message");
    Ok(regex)
}

fn is_like(wildcard: &str, text: &str) -> bool {
    WildMatch::new_case_insensitive(wildcard).matches(text)
}
