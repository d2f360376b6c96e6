//! A playbook's fix, for a caller to submit in their own name.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{Defaults, Service, Shown, Submission};
use crate::inventory::Resource;
use crate::model::{Caller, Code, Fault, Fix, IfMatch, Problem, ProblemKind, Request, digest_of};

pub struct Remedy {
    pub fix: Fix,
    /// The version of the manifest that it was worked out for.
    pub(super) version: String,
}

impl Remedy {
    /// The request without its reason, which quotes a message that changes with each retry.
    pub fn change(&self) -> Value {
        let mut change = self.fix.request.clone();
        json_patch::merge(&mut change, &json!({"reason": null}));
        change
    }

    pub fn digest(&self) -> String {
        digest_of(json!([self.change(), self.version]))
    }

    pub(super) fn submission(&self) -> Result<Submission, Problem> {
        let body = &self.fix.request;
        let if_match = (body["action"] == "update").then(|| IfMatch::parse(&self.version));
        Ok(Submission::of_body(body, &Defaults::default())?.provided(if_match))
    }
}

impl Service {
    pub async fn remedy(&self, resource: &Resource) -> Result<Option<Remedy>, Problem> {
        Ok(self.advice(resource).await?.map(|it| it.remedy).filter(|it| it.fix.request.is_object()))
    }

    pub async fn apply_remedy(
        self: &Arc<Self>,
        caller: &Caller,
        resource: &Resource,
        digest: &str,
    ) -> Result<Shown<Request>, Problem> {
        let Some(remedy) = self.remedy(resource).await? else {
            let detail = format!("no playbook has a fix for {} now", resource.id);
            return Err(Problem::new(ProblemKind::Conflict, Code::NoFix, detail));
        };
        if remedy.digest() != digest {
            let fault =
                Fault::new("digest", Code::StaleDigest, "is not that of the fix as it stands");
            return Err(Problem::about(ProblemKind::Conflict, fault));
        }
        Ok(self.submit(caller, remedy.submission()?, None).await?.request)
    }
}
