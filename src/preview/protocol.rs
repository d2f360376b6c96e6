//! What goes to a composition function, and what comes back.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::model::Selector;

/// The keys and values of a Secret.
pub type Details = BTreeMap<String, Vec<u8>>;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Resource {
    pub object: Value,
    pub connection_details: Details,
    pub is_ready: Option<bool>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct State {
    pub composite: Resource,
    /// By their names in the Composition.
    pub parts: BTreeMap<String, Resource>,
}

/// What a function wants to be given. Each map is by a name that the function chooses.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Requirements {
    pub resources: BTreeMap<String, Selector>,
    /// The same, as functions from before Crossplane 2 ask for it.
    pub extra_resources: BTreeMap<String, Selector>,
    /// Only the API version and the kind count.
    pub schemas: BTreeMap<String, Selector>,
}

#[derive(Debug)]
pub struct Request<'a> {
    pub observed: &'a State,
    pub desired: &'a State,
    pub input: &'a Value,
    pub context: Value,
    pub credentials: BTreeMap<String, Details>,
    pub resources: BTreeMap<String, Vec<Value>>,
    pub extra_resources: BTreeMap<String, Vec<Value>>,
    /// Null for a kind that has none.
    pub schemas: BTreeMap<String, Value>,
}

impl<'a> Request<'a> {
    /// With no context, credentials, resources or schemas.
    pub fn new(observed: &'a State, desired: &'a State, input: &'a Value) -> Self {
        let (context, credentials, resources, extra_resources, schemas) = Default::default();
        Self { observed, desired, input, context, credentials, resources, extra_resources, schemas }
    }
}

#[derive(Debug, Default)]
pub struct Response {
    pub desired: State,
    pub context: Value,
    pub requirements: Option<Requirements>,
    /// The message of its first fatal result.
    pub fatal: Option<String>,
    pub warnings: Vec<String>,
    /// The messages of the conditions that it calls false.
    pub unmet: Vec<String>,
}

impl From<Value> for Resource {
    fn from(object: Value) -> Self {
        Self { object, ..Self::default() }
    }
}
