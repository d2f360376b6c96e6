//! Strings, times and hashes from a live object.

use std::num::NonZeroU64;

use arcstr::ArcStr;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::model::interned;

/// A string that is not empty.
pub(super) fn text(value: &Value) -> Option<String> {
    value.as_str().filter(|it| !it.is_empty()).map(str::to_owned)
}

/// As [`text`], for one that many objects have.
pub(super) fn word(value: &Value) -> Option<ArcStr> {
    value.as_str().filter(|it| !it.is_empty()).map(interned)
}

pub(super) fn time(value: &Value) -> Option<Timestamp> {
    value.as_str()?.parse().ok()
}

/// Only ever compared, so a hash will do.
pub(super) fn uid(value: &Value) -> Option<NonZeroU64> {
    NonZeroU64::new(fingerprint(&value.as_str().filter(|it| !it.is_empty())?))
}

/// Small enough to keep for every object, and the same in every release, since requests store it.
pub(super) fn fingerprint(data: &impl Serialize) -> u64 {
    let digest = Sha256::digest(serde_json::to_vec(data).unwrap_or_default());
    u64::from_be_bytes(std::array::from_fn(|index| digest[index]))
}
