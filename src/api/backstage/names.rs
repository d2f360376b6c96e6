//! Names within Backstage's rules: at most 63 characters, and the same in any letter case.

use sha2::{Digest, Sha256};

use crate::model::{Action, ResourceId};

const LONGEST: usize = 63;
const HASH_DIGITS: usize = 12;

/// The same name may be in many namespaces, groups and control planes, so a hash tells them apart.
pub fn resource(id: &ResourceId) -> String {
    hashed(&format!("{}-{}", id.name, id.kind()), &id.key())
}

pub fn resource_ref(id: &ResourceId) -> String {
    format!("resource:default/{}", resource(id))
}

/// `create-valkeycache.platform.example.com`, with the control plane unless it is the default one.
pub fn template(action: Action, product: &str, elsewhere: Option<&str>) -> String {
    let verb = match action {
        Action::Create => "create",
        Action::Update => "change",
        Action::Delete => "delete",
    };
    // A product's id has no underscore.
    let name =
        format!("{verb}-{product}{}", elsewhere.map(|it| format!("_{it}")).unwrap_or_default());
    if slug(&name) == name { name } else { hashed(&name, &name) }
}

fn hashed(text: &str, identity: &str) -> String {
    let hash = hex::encode(Sha256::digest(identity));
    format!("{}-{}", cut(&slug(text), LONGEST - HASH_DIGITS - 1), &hash[..HASH_DIGITS])
}

/// The nearest valid name.
pub fn slug(text: &str) -> String {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    let plain = text.to_lowercase().replace(|c| !is_allowed(c), "-");
    match cut(plain.trim_start_matches(is_separator), LONGEST) {
        "" => "unknown".to_owned(),
        name => name.to_owned(),
    }
}

/// The nearest valid tag.
pub fn tag(text: &str) -> String {
    let slug = slug(text);
    slug.split(is_separator).filter(|it| !it.is_empty()).collect::<Vec<_>>().join("-")
}

fn cut(ascii: &str, length: usize) -> &str {
    ascii[..ascii.len().min(length)].trim_end_matches(is_separator)
}

fn is_separator(c: char) -> bool {
    !c.is_ascii_alphanumeric()
}
