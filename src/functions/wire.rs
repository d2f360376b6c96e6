//! The messages of the package `apiextensions.fn.proto.v1`, as far as a preview needs them.

use std::collections::BTreeMap;

use prost::Message;
use prost_types::Struct;

/// Of `Resource::ready`.
pub const READY_TRUE: i32 = 1;
pub const READY_FALSE: i32 = 2;
/// Of `Outcome::severity`.
pub const FATAL: i32 = 1;
pub const WARNING: i32 = 2;
/// Of `Condition::status`.
pub const CONDITION_FALSE: i32 = 3;
/// Capabilities themselves, required resources, credentials, conditions and required schemas.
pub const CAPABILITIES: [i32; 5] = [1, 2, 3, 4, 5];

#[derive(Clone, Message)]
pub struct RunFunctionRequest {
    #[prost(message, optional, tag = "1")]
    pub meta: Option<RequestMeta>,
    #[prost(message, optional, tag = "2")]
    pub observed: Option<State>,
    #[prost(message, optional, tag = "3")]
    pub desired: Option<State>,
    #[prost(message, optional, tag = "4")]
    pub input: Option<Struct>,
    #[prost(message, optional, tag = "5")]
    pub context: Option<Struct>,
    #[prost(btree_map = "string, message", tag = "6")]
    pub extra_resources: BTreeMap<String, Resources>,
    #[prost(btree_map = "string, message", tag = "7")]
    pub credentials: BTreeMap<String, Credentials>,
    #[prost(btree_map = "string, message", tag = "8")]
    pub required_resources: BTreeMap<String, Resources>,
    #[prost(btree_map = "string, message", tag = "9")]
    pub required_schemas: BTreeMap<String, Schema>,
}

#[derive(Message)]
pub struct RunFunctionResponse {
    #[prost(message, optional, tag = "2")]
    pub desired: Option<State>,
    #[prost(message, repeated, tag = "3")]
    pub results: Vec<Outcome>,
    #[prost(message, optional, tag = "4")]
    pub context: Option<Struct>,
    #[prost(message, optional, tag = "5")]
    pub requirements: Option<Requirements>,
    #[prost(message, repeated, tag = "6")]
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Message)]
pub struct RequestMeta {
    #[prost(string, tag = "1")]
    pub tag: String,
    #[prost(int32, repeated, tag = "2")]
    pub capabilities: Vec<i32>,
}

#[derive(Clone, Message)]
pub struct State {
    #[prost(message, optional, tag = "1")]
    pub composite: Option<Resource>,
    #[prost(btree_map = "string, message", tag = "2")]
    pub resources: BTreeMap<String, Resource>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Resource {
    #[prost(message, optional, tag = "1")]
    pub resource: Option<Struct>,
    #[prost(btree_map = "string, bytes", tag = "2")]
    pub connection_details: BTreeMap<String, Vec<u8>>,
    #[prost(int32, tag = "3")]
    pub ready: i32,
}

#[derive(Clone, PartialEq, Message)]
pub struct Resources {
    #[prost(message, repeated, tag = "1")]
    pub items: Vec<Resource>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Credentials {
    #[prost(message, optional, tag = "1")]
    pub credential_data: Option<CredentialData>,
}

#[derive(Clone, PartialEq, Message)]
pub struct CredentialData {
    #[prost(btree_map = "string, bytes", tag = "1")]
    pub data: BTreeMap<String, Vec<u8>>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Schema {
    #[prost(message, optional, tag = "1")]
    pub openapi_v3: Option<Struct>,
}

/// The protocol calls it `Result`.
#[derive(Message)]
pub struct Outcome {
    #[prost(int32, tag = "1")]
    pub severity: i32,
    #[prost(string, tag = "2")]
    pub message: String,
}

#[derive(Message)]
pub struct Condition {
    #[prost(int32, tag = "2")]
    pub status: i32,
    #[prost(string, optional, tag = "4")]
    pub message: Option<String>,
}

#[derive(Message)]
pub struct Requirements {
    #[prost(btree_map = "string, message", tag = "1")]
    pub extra_resources: BTreeMap<String, Selector>,
    #[prost(btree_map = "string, message", tag = "2")]
    pub resources: BTreeMap<String, Selector>,
    #[prost(btree_map = "string, message", tag = "3")]
    pub schemas: BTreeMap<String, Selector>,
}

/// Of resources. That of a schema has only the first two fields.
#[derive(PartialEq, Message)]
pub struct Selector {
    #[prost(string, tag = "1")]
    pub api_version: String,
    #[prost(string, tag = "2")]
    pub kind: String,
    #[prost(string, optional, tag = "3")]
    pub match_name: Option<String>,
    #[prost(message, optional, tag = "4")]
    pub match_labels: Option<MatchLabels>,
    #[prost(string, optional, tag = "5")]
    pub namespace: Option<String>,
}

#[derive(PartialEq, Message)]
pub struct MatchLabels {
    #[prost(btree_map = "string, string", tag = "1")]
    pub labels: BTreeMap<String, String>,
}
