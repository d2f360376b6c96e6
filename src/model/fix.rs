//! A change that should mend a fault.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Fix {
    /// The playbook that proposes it.
    pub playbook: String,
    pub summary: String,
    /// A body for `POST /v1/requests`.
    #[schema(value_type = Object)]
    pub request: Value,
}
