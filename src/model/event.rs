//! What listeners are told.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{EventId, Health, Phase, RequestId, ResourceId, Scope};

#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    pub id: EventId,
    pub at: Timestamp,
    /// A listener must be allowed to read all of these.
    pub scopes: Vec<Scope>,
    pub payload: EventPayload,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
#[schema(as = News)]
pub enum EventPayload {
    /// A request has moved on.
    Request {
        request: RequestId,
        parent: Option<RequestId>,
        phase: Phase,
        done: bool,
        health: Option<Health>,
        message: String,
        resources: Vec<ResourceId>,
    },
    /// A resource's health has changed, or the cause of it. It is null once the resource is gone.
    Resource {
        resource: ResourceId,
        health: Option<Health>,
        /// The diagnosis's cause, while somebody has to act.
        #[serde(default)]
        cause: Option<String>,
    },
    /// A resource is about to expire, or has.
    Expiry {
        resource: ResourceId,
        #[serde(rename = "expiresAt")]
        #[schema(value_type = String, format = DateTime)]
        expires_at: Timestamp,
        /// The request to delete it, once there is one.
        request: Option<RequestId>,
        message: String,
    },
}

impl EventPayload {
    /// Whether this is about the request or one of its children.
    pub fn concerns_request(&self, id: RequestId) -> bool {
        matches!(self, Self::Request { request, parent, .. } if *request == id || *parent == Some(id))
    }

    pub fn concerns_resource(&self, id: &ResourceId) -> bool {
        match self {
            Self::Request { resources, .. } => resources.contains(id),
            Self::Resource { resource, .. } | Self::Expiry { resource, .. } => resource == id,
        }
    }
}
