//! Kubernetes' semantic versions.

use std::sync::Arc;

use semver::Version;

use super::comparison::comparison;
use super::function::{Answer, Library};
use crate::schema::cel::{Meter, Val, error};

pub const LIBRARY: Library =
    Library { names: "semver isSemver major minor patch isGreaterThan isLessThan compareTo", call };

fn call(name: &str, args: &[Val], _: &mut Meter) -> Answer {
    use Val::{Bool, Int, Semver, Text};
    let version = match (name, args) {
        ("semver" | "isSemver", [Text(text)] | [Text(text), Bool(false)]) => text.parse().ok(),
        ("semver" | "isSemver", [Text(text), Bool(true)]) => parse_leniently(text),
        ("major", [Semver(version)]) => return Ok(Some(Int(version.major as i64))),
        ("minor", [Semver(version)]) => return Ok(Some(Int(version.minor as i64))),
        ("patch", [Semver(version)]) => return Ok(Some(Int(version.patch as i64))),
        (_, [Semver(a), Semver(b)]) => return Ok(comparison(name, a.cmp_precedence(b))),
        _ => return Ok(None),
    };
    Ok(Some(match name {
        "isSemver" => Bool(version.is_some()),
        _ => Semver(Arc::new(version.ok_or_else(|| error("a string is not a semantic version"))?)),
    }))
}

/// Allows a leading `v`, leading zeros, and a missing minor or patch number.
fn parse_leniently(text: &str) -> Option<Version> {
    let without_zeros = |part: &str| match part.trim_start_matches('0') {
        _ if part.len() < 2 => part.to_owned(),
        rest if rest.starts_with(|c: char| c.is_ascii_digit()) => rest.to_owned(),
        rest => format!("0{rest}"),
    };
    let parts = text.strip_prefix('v').unwrap_or(text).splitn(3, '.');
    let mut parts: Vec<_> = parts.map(without_zeros).collect();
    parts.resize(3, "0".to_owned());
    parts.join(".").parse().ok()
}
