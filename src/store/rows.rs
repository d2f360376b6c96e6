//! Between single columns and the model.

use std::fmt::Display;
use std::str::FromStr;

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Error, Result};
use crate::model::ResourceId;

pub fn now() -> i64 {
    Timestamp::now().as_millisecond()
}

pub fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(unreadable)
}

pub fn from_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(unreadable)
}

pub fn parse<T: FromStr<Err: Display>>(text: &str) -> Result<T> {
    text.parse().map_err(unreadable)
}

pub fn time(milliseconds: i64) -> Result<Timestamp> {
    Timestamp::from_millisecond(milliseconds).map_err(unreadable)
}

pub fn resource(key: &str) -> Result<ResourceId> {
    ResourceId::from_key(key).ok_or_else(|| unreadable(format!("{key} is no resource key")))
}

/// Passes over a row that a newer release has written, as happens during an upgrade.
pub fn known<T>(read: Result<T>) -> Option<T> {
    read.inspect_err(|error| tracing::debug!("a row is passed over: {error}")).ok()
}

pub fn unreadable(error: impl Display) -> Error {
    Error::Unreadable(error.to_string())
}
