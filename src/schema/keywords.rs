//! Reads the keywords of one schema, and collects what is wrong with them.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::node::{Bound, Count};
use crate::model::{Code, Fault, FieldPath};

/// The keywords of one schema, and where to report what is wrong with them.
pub struct Keywords<'a> {
    pub schema: &'a Value,
    pub at: FieldPath,
    pub faults: &'a mut Vec<Fault>,
}

impl<'a> Keywords<'a> {
    /// As in Go, `null` is the same as absent.
    pub fn raw(&self, keyword: &str) -> Option<&'a Value> {
        self.schema.get(keyword).filter(|value| !value.is_null())
    }

    pub fn get<T: DeserializeOwned>(&mut self, keyword: &str) -> Option<T> {
        let read = T::deserialize(self.raw(keyword)?);
        read.map_err(|error| self.refuse(keyword, error.to_string())).ok()
    }

    pub fn flag(&mut self, keyword: &str) -> bool {
        self.get(keyword).unwrap_or(false)
    }

    pub fn text(&mut self, keyword: &str) -> Option<String> {
        self.get(keyword).filter(|text: &String| !text.is_empty())
    }

    /// `path` leads from this schema to the faulty keyword.
    pub fn refuse(&mut self, path: &str, message: impl Into<String>) {
        self.faults.push(Fault::new(path, Code::InvalidSchema, message).within(&self.at));
    }

    pub fn bound(&mut self, limit: &str, exclusive: &str) -> Option<Bound> {
        let exclusive = self.flag(exclusive);
        self.get(limit).map(|limit| Bound { limit, exclusive })
    }

    pub fn count(&mut self, min: &str, max: &str) -> Count {
        Count { min: self.get(min), max: self.get(max) }
    }

    pub fn properties(&mut self) -> Option<&'a Map<String, Value>> {
        let properties = self.raw("properties")?.as_object();
        if properties.is_none() {
            self.refuse("properties", "must be an object");
        }
        properties
    }
}
