//! The request that deletes what has expired.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Defaults, Service, Submission};
use crate::model::{Caller, IfMatch, Principal, Problem, Request, ResourceId, digest_of};

impl Service {
    /// Who asks for such deletions.
    pub fn expirer() -> Caller {
        let requester = Principal {
            id: Principal::EXPIRY.to_owned(),
            name: Some("Claimdesk expiry".to_owned()),
            email: Some("expiry@users.invalid".to_owned()),
            groups: vec![Principal::EXPIRY.to_owned()],
        };
        Caller { requester, actor: None, expires: None }
    }

    /// An ordinary request, not yet stored, for as long as Git holds this very manifest.
    pub async fn deletion_at_expiry(
        self: &Arc<Self>,
        id: &ResourceId,
        manifest: &Value,
        at: Timestamp,
    ) -> Result<Request, Problem> {
        let body = json!({
            "action": "delete",
            "controlPlane": id.control_plane,
            "product": id.product,
            "namespace": id.namespace,
            "name": id.name,
            "confirm": id.name,
            "reason": format!("It expired at {at}. To keep it, submit an update with a new ttl."),
        });
        let version = IfMatch::parse(&digest_of(manifest.clone()));
        let submission = Submission::of_body(&body, &Defaults::default())?.provided(Some(version));
        let caller = Self::expirer();
        self.plan_for_good(&caller, &submission).await?.only_request(&caller)
    }
}
