//! A Warning event.

use std::num::NonZeroU64;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::scalars::{text, time, uid, word};
use crate::model::ObjectRef;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Warning {
    #[serde(skip)]
    pub about: ObjectRef,
    /// Tells the object from an earlier one of the same name.
    #[serde(skip)]
    pub(super) uid: Option<NonZeroU64>,
    pub reason: String,
    /// Text from the cluster.
    pub message: String,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub last_seen: Option<Timestamp>,
}

impl Warning {
    /// Reads an Event of either API group. None if it is no warning.
    pub fn read(event: &Value) -> Option<Self> {
        let about = event.get("involvedObject").or(event.get("regarding"))?;
        let times = [
            &event["series"]["lastObservedTime"],
            &event["lastTimestamp"],
            &event["deprecatedLastTimestamp"],
            &event["eventTime"],
            &event["firstTimestamp"],
            &event["metadata"]["creationTimestamp"],
        ];
        (event["type"] == "Warning").then(|| Self {
            about: ObjectRef {
                api_version: word(&about["apiVersion"]).unwrap_or_default(),
                kind: word(&about["kind"]).unwrap_or_default(),
                namespace: text(&about["namespace"]),
                name: text(&about["name"]).unwrap_or_default(),
            },
            uid: uid(&about["uid"]),
            reason: text(&event["reason"]).unwrap_or_default(),
            message: text(&event["message"]).or_else(|| text(&event["note"])).unwrap_or_default(),
            last_seen: times.into_iter().find_map(time),
        })
    }
}
