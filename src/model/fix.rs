//! A change that should mend a fault, and what there is to go back to.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use super::RequestId;

/// The last two manifests with which a resource was ready. Stored as JSON.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReadyManifests {
    pub latest: Value,
    /// When it was first seen ready with `latest`.
    pub since: Timestamp,
    /// When it last became ready.
    pub at: Timestamp,
    pub earlier: Option<Value>,
}

impl ReadyManifests {
    /// A provider polls every ten minutes, so an update can look well for that long and then fail.
    const PROBATION: SignedDuration = SignedDuration::from_mins(15);

    pub fn after(known: Option<Self>, manifest: &Value, now: Timestamp) -> Self {
        match known {
            Some(same) if same.latest["spec"] == manifest["spec"] => Self { at: now, ..same },
            other => Self {
                latest: manifest.clone(),
                since: now,
                at: now,
                earlier: other.map(|it| it.latest),
            },
        }
    }

    /// Takes back a manifest that fails so soon after it seemed ready.
    pub fn doubting(self, failing: &Value, now: Timestamp) -> Self {
        let is_doubtful =
            self.latest["spec"] == failing["spec"] && now < self.since + Self::PROBATION;
        match self.earlier {
            Some(earlier) if is_doubtful => {
                Self { latest: earlier, since: Timestamp::UNIX_EPOCH, at: self.at, earlier: None }
            }
            _ => self,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Fix {
    /// The playbook that proposes it.
    pub playbook: String,
    pub summary: String,
    /// A body for `POST /v1/requests`. Null when the playbook has nothing more to offer.
    #[schema(value_type = Option<Object>)]
    pub request: Value,
    /// The requests that the playbook has made for this trouble, oldest first.
    #[serde(default)]
    pub attempts: Vec<RequestId>,
    /// Why the playbook makes no more by itself.
    #[serde(default)]
    pub stopped: Option<String>,
    /// The playbook is at it, so nobody has to step in yet.
    #[serde(default)]
    pub automatic: bool,
}
