//! Values that are plainly credentials. Git never forgets one, so they are refused before a commit.
//!
//! Only unmistakable forms count: a false alarm blocks a request that nobody can mend.

use std::collections::HashSet;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use regex::bytes::{Regex, RegexBuilder};
use serde_json::Value;

use super::allowances::Allowances;
use super::walk::{Cursor, entries, search};
use crate::model::{Code, Fault, FieldPath};

static FORMS: LazyLock<[(&str, Regex); 11]> = LazyLock::new(|| {
    [
        ("a private key", r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY|AGE-SECRET-KEY-1[A-Z0-9]{58}"),
        ("an AWS access key", r"\b(AKIA|ASIA)[A-Z0-9]{16}\b"),
        ("a Google credential", r"\bAIza[\w-]{35}|\bGOCSPX-[\w-]{28}|\bya29\.[\w-]{40}"),
        ("an Azure key", r"\b(AccountKey|SharedAccessKey)=[A-Za-z0-9+/]{40}"),
        ("a GitHub token", r"\bgh[pousr]_[A-Za-z0-9]{36}|\bgithub_pat_\w{40}"),
        ("a GitLab token", r"\bglpat-[\w-]{20}"),
        ("an Atlassian token", r"\bAT[AC]TT3[\w=-]{40}"),
        ("a Slack token", r"\bxox[abprs]-\d{8,}-[\w-]{10}"),
        ("a Vault token", r"\bhv[sb]\.[\w-]*[A-Z][\w-]{20}"),
        ("a Stripe key", r"\b[sr]k_live_[A-Za-z0-9]{24}"),
        ("a JSON Web Token", r"\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16}"),
    ]
    .map(|(name, pattern)| (name, compile(pattern)))
});

static URL_PASSWORD: LazyLock<Regex> =
    LazyLock::new(|| compile(r#"[a-z0-9]://[^\s/?:@"',]*:([^\s/?@"',]+)@[\w\[$<{]"#));

static PASSWORD_NAME: LazyLock<Regex> =
    LazyLock::new(|| compile(r"(?i)(password(wo)?|passwd|passphrase|secret[_-]?access[_-]?key)$"));

/// A variable, a template or a mask in the place of a password.
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| compile(r"^(\$[A-Z_][A-Z0-9_]*|\$?\{.*\}|\$\(.*\)|<.*>|\*+|%s)$"));

/// A setting about a password, or the place where one is kept.
static SETTING: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"(?xi) ^(true|false|yes|no|none|auto|random|generated?|enabled|disabled|required)?$
          | ^(arn:|vault:|ref\+|ENC\[|/|projects/|[a-z0-9]+://)",
    )
});

fn compile(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("the patterns above are valid")
}

/// What kind of credential `text` holds, such as "a private key".
pub fn looks_like_credential(text: &str) -> Option<&'static str> {
    // Kubernetes users encode secrets out of habit.
    recognise(text.as_bytes()).or_else(|| recognise(&STANDARD.decode(text.trim()).ok()?))
}

/// Whether a name is that of a place in which secrets are often kept.
pub fn names_secret(name: &str) -> bool {
    const WORDS: [&str; 9] = [
        "env",
        "variable",
        "appsetting",
        "password",
        "secret",
        "token",
        "credential",
        "userdata",
        "connectionstring",
    ];
    let name = name.to_lowercase();
    WORDS.iter().any(|word| name.contains(word))
}

/// Whether a part's value, as JSON, is better not shown. A block may hold anything, such as a
/// container's environment.
pub fn may_be_secret(field: &FieldPath, json: &str) -> bool {
    names_secret(&field.to_string()) || json.contains('{') || looks_like_credential(json).is_some()
}

fn recognise(text: &[u8]) -> Option<&'static str> {
    let known = FORMS.iter().find(|(_, form)| form.is_match(text)).map(|(name, _)| *name);
    known.or_else(|| {
        let mut urls = URL_PASSWORD.captures_iter(text);
        urls.any(|url| !PLACEHOLDER.is_match(&url[1])).then_some("a URL with a password")
    })
}

/// A fault for each credential that `old` does not already hold. None repeats the value.
pub(super) fn find(object: &Value, old: &Value, allowed: &Allowances) -> Vec<Fault> {
    // By value, not by path, so that moving an item in a list is not taken for a new credential.
    let committed: HashSet<_> = findings(old, allowed).map(|found| found.text).collect();
    let fault = |Finding { field, kind, .. }| {
        Fault::new(
            field,
            Code::Credential,
            format!("this holds {kind}, which would stay in Git for ever"),
        )
        .with_hint("keep it in a Secret and refer to that")
    };
    findings(object, allowed).filter(|found| !committed.contains(found.text)).map(fault).collect()
}

struct Finding<'a> {
    field: FieldPath,
    text: &'a str,
    kind: &'static str,
}

fn findings<'a>(object: &'a Value, allowed: &Allowances) -> impl Iterator<Item = Finding<'a>> {
    let found = search(object, |cursor, value| {
        let (text, kind) = match value.as_str() {
            Some(text) => {
                let by_name = || is_password(cursor, text) && !allowed.allows_field(&cursor.path());
                (text, looks_like_credential(text).or_else(|| by_name().then_some("a password"))?)
            }
            // A key is reported at its parent, because its own path would repeat it.
            None => {
                entries(value).find_map(|(key, _)| Some((&**key, looks_like_credential(key)?)))?
            }
        };
        Some(Finding { field: cursor.path(), text, kind })
    });
    found.into_iter()
}

fn is_password(cursor: &Cursor, text: &str) -> bool {
    let (name, parent) = match cursor.names() {
        // An environment variable or a Helm parameter carries its name beside its value.
        ("value", parent) => (cursor.holder()["name"].as_str().unwrap_or_default(), parent),
        names => names,
    };
    // `secretKeys: {password: db-pass}` names a key within a Secret.
    let names_keys = ["Keys", "keys", "Ref", "Mapping"].iter().any(|it| parent.ends_with(it));
    PASSWORD_NAME.is_match(name.as_bytes())
        && !names_keys
        && !PLACEHOLDER.is_match(text.as_bytes())
        && !SETTING.is_match(text.as_bytes())
}
