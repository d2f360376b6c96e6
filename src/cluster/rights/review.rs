//! Asking the API server what we may do. It stores nothing of such a question.

use k8s_openapi::api::authorization::v1::{
    ResourceAttributes, SelfSubjectAccessReview, SelfSubjectAccessReviewSpec,
};
use kube::api::{Api, PostParams};

use crate::cluster::{ApiServer, Kind};

impl ApiServer {
    /// Whether any of the verbs is allowed: in this namespace, or else in all.
    pub(super) async fn may(
        &self,
        verbs: &[&str],
        kind: &Kind,
        namespace: Option<&str>,
    ) -> kube::Result<bool> {
        let reviews = Api::<SelfSubjectAccessReview>::all(self.0.clone());
        for verb in verbs {
            let resource_attributes = Some(ResourceAttributes {
                verb: Some((*verb).to_owned()),
                group: Some(kind.group().to_owned()),
                resource: Some(kind.plural.clone()),
                name: kind.only.clone(),
                namespace: namespace.map(str::to_owned),
                ..Default::default()
            });
            let spec = SelfSubjectAccessReviewSpec { resource_attributes, ..Default::default() };
            let question = SelfSubjectAccessReview { spec, ..Default::default() };
            let answer = reviews.create(&PostParams::default(), &question).await?;
            if answer.status.is_some_and(|it| it.allowed) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A right in all namespaces holds in our own too.
    pub(super) async fn reads_secrets(&self) -> kube::Result<bool> {
        let secrets = Kind::new("v1", "Secret", "secrets");
        self.may(&["get", "list", "watch"], &secrets, Some(self.0.default_namespace())).await
    }
}
