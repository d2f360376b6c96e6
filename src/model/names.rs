//! How resources, requests and branches are named.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{ControlPlaneId, ProductId};

/// What a resource is called, for its whole life.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ResourceId {
    #[schema(value_type = String)]
    pub control_plane: ControlPlaneId,
    /// The product's id: `<kind>.<group>` in lower case.
    #[schema(value_type = String)]
    pub product: ProductId,
    /// Null for a cluster-scoped resource.
    pub namespace: Option<String>,
    pub name: String,
}

impl ResourceId {
    /// Stands for "no namespace" in routes, filters and grants.
    pub const CLUSTER_SCOPE: &str = "-";

    pub fn namespace_segment(&self) -> &str {
        self.namespace.as_deref().unwrap_or(Self::CLUSTER_SCOPE)
    }

    /// The whole identity as one string, for keys and cursors.
    pub fn key(&self) -> String {
        let Self { control_plane, product, name, .. } = self;
        format!("{control_plane}/{product}/{}/{name}", self.namespace_segment())
    }

    pub fn from_key(key: &str) -> Option<Self> {
        let [control_plane, product, namespace, name] = key.splitn(4, '/').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        Some(Self::from_segments(&control_plane.into(), &product.into(), namespace, name))
    }

    pub fn from_segments(
        control_plane: &ControlPlaneId,
        product: &ProductId,
        namespace: &str,
        name: &str,
    ) -> Self {
        Self {
            control_plane: control_plane.clone(),
            product: product.clone(),
            namespace: (namespace != Self::CLUSTER_SCOPE).then(|| namespace.to_owned()),
            name: name.to_owned(),
        }
    }

    /// The product's kind, in lower case.
    pub fn kind(&self) -> &str {
        self.product.split_once('.').map_or(self.product.as_str(), |(kind, _)| kind)
    }

    /// Whether the two are different resources whose address ranges must not overlap.
    pub fn shares_addresses_with(&self, other: &Self) -> bool {
        self.control_plane == other.control_plane && self != other
    }

    pub fn scope(&self, owner: Option<&str>) -> Scope {
        Scope {
            control_plane: self.control_plane.clone(),
            product: self.product.clone(),
            namespace: self.namespace.clone(),
            owner: owner.map(str::to_owned),
        }
    }
}

/// As people say it: `valkeycache payments/cart`.
impl fmt::Display for ResourceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{} {namespace}/{}", self.kind(), self.name),
            None => write!(f, "{} {}", self.kind(), self.name),
        }
    }
}

/// The id of the product that an object would belong to.
pub fn product_id(object: &Value) -> Option<ProductId> {
    let (group, _) = object["apiVersion"].as_str()?.split_once('/')?;
    Some(format!("{}.{group}", object["kind"].as_str()?).to_lowercase().into())
}

/// As [`product_id`], for any object. The core group is empty, as in `configmap.`.
pub fn kind_of(object: &Value) -> Option<String> {
    let (group, _) = super::split_api_version(object["apiVersion"].as_str()?);
    Some(format!("{}.{group}", object["kind"].as_str()?).to_lowercase())
}

/// All that grants need to know about a resource.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Scope {
    pub control_plane: ControlPlaneId,
    pub product: ProductId,
    pub namespace: Option<String>,
    pub owner: Option<String>,
}

impl Scope {
    /// As patterns match it.
    pub fn namespace_or_dash(&self) -> &str {
        self.namespace.as_deref().unwrap_or(ResourceId::CLUSTER_SCOPE)
    }

    pub fn owner_or_dash(&self) -> &str {
        self.owner.as_deref().unwrap_or(ResourceId::CLUSTER_SCOPE)
    }

    /// Whether the two are in one namespace or, where there is none, of one owner.
    pub fn adjoins(&self, other: &Self) -> bool {
        (&self.control_plane, &self.namespace) == (&other.control_plane, &other.namespace)
            && (self.namespace.is_some() || self.owner == other.owner)
    }
}

/// What has to be looked at again.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Changed {
    Resource(ResourceId),
    /// It may name another owner.
    Namespace(String),
    /// What Argo CD or Flux says, which concerns every merge that is still on its way.
    Delivery,
    /// A commit with no resource in it. It may still be in a request's way, or out of it.
    Commit,
    Everything,
}

/// A base branch of one of the configured repositories.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Target {
    pub repository: String,
    pub branch: String,
}

/// A request's id. Ids sort by the time of their making.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema,
)]
#[schema(value_type = String, format = "uuid")]
#[serde(into = "String", try_from = "String")]
pub struct RequestId(Uuid);

impl RequestId {
    pub const TRAILER: &str = "Claimdesk-Request: ";

    pub fn generate() -> Self {
        Self(Uuid::now_v7())
    }

    /// Those that a commit's trailers name.
    pub fn named_in(commit_message: &str) -> Vec<Self> {
        let ids = commit_message.lines().filter_map(|line| line.strip_prefix(Self::TRAILER));
        ids.filter_map(|id| id.trim().parse().ok()).collect()
    }

    /// The random end of the id, short enough for a branch name.
    pub fn tail(self) -> String {
        hex::encode(&self.0.as_bytes()[10..])
    }
}

impl fmt::Display for RequestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("not a request id")]
pub struct NotARequestId;

impl FromStr for RequestId {
    type Err = NotARequestId;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self).map_err(|_| NotARequestId)
    }
}

impl TryFrom<String> for RequestId {
    type Error = NotARequestId;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<RequestId> for String {
    fn from(id: RequestId) -> Self {
        id.to_string()
    }
}
