//! Where to connect, and which Secrets hold the rest. No Secret is read for it.

use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::object::text;
use super::{Link, Node, Tree};
use crate::model::{FieldPath, ObjectRef};

/// How the names of fields end that tell where to connect.
const ENDINGS: [&str; 8] =
    ["endpoint", "address", "host", "hostname", "fqdn", "dnsname", "url", "port"];

#[derive(Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct Connection {
    /// The Secrets that Crossplane was told to write. Whether they exist is not known.
    pub secrets: Vec<SecretName>,
    pub endpoints: Vec<Endpoint>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
pub struct SecretName {
    pub namespace: Option<String>,
    pub name: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
pub struct Endpoint {
    /// The object that reports it, as `Kind/name`.
    pub resource: String,
    #[schema(value_type = String)]
    pub field: FieldPath,
    /// A host, a URL or a port.
    pub address: String,
}

/// What one object adds to a connection.
#[derive(Debug, Default)]
pub(super) struct Outlets {
    secret: Option<SecretName>,
    endpoints: Vec<Endpoint>,
}

impl Outlets {
    pub fn read(object: &Value) -> Self {
        let id = ObjectRef::of(object);
        let written = &object["spec"]["writeConnectionSecretToRef"];
        let namespace = id.namespace.clone().or_else(|| text(&written["namespace"]));
        let mut endpoints = Vec::new();
        gather(&object["status"], &FieldPath::from("status"), &id, &mut endpoints);
        Self {
            secret: text(&written["name"]).map(|name| SecretName { namespace, name }),
            endpoints,
        }
    }
}

fn gather(value: &Value, at: &FieldPath, of: &ObjectRef, found: &mut Vec<Endpoint>) {
    const DEEPEST: usize = 3;
    // A wrapped manifest may be a Secret.
    for (key, value) in
        value.as_object().into_iter().flatten().filter(|(key, _)| *key != "manifest")
    {
        let name = key.to_ascii_lowercase();
        let is_named_so = ENDINGS.iter().any(|it| name.ends_with(it));
        let address = match value {
            Value::Object(_) if at.steps().len() < DEEPEST => {
                gather(value, &at.key(key), of, found);
                continue;
            }
            Value::Number(port) if name.ends_with("port") => port.to_string(),
            // A URL may carry a password or a token.
            Value::String(it)
                if is_named_so && !it.is_empty() && !it.contains(['@', '?', '=', ';']) =>
            {
                it.clone()
            }
            _ => continue,
        };
        found.push(Endpoint { resource: of.to_string(), field: at.key(key), address });
    }
}

impl Connection {
    /// `is_shown` picks the namespaces that the reader may know of.
    pub fn of(tree: &Tree, is_shown: impl Fn(Option<&str>) -> bool) -> Self {
        let is_current =
            |it: &&Node| it.link != Link::Former && is_shown(it.id.namespace.as_deref());
        let nodes = || tree.nodes.iter().filter(is_current);
        let outlets = || nodes().filter_map(|it| Some(&it.object()?.outlets));

        // A claim's Secret is a copy of its composite's. With none to copy, no error shows.
        let composite = tree.nodes.get(1).and_then(Node::object);
        let is_hollow = composite.is_some_and(|it| {
            it.binding.as_ref().is_some_and(|it| it.claim.is_some()) && it.outlets.secret.is_none()
        });
        let own = tree.root().object().and_then(|it| it.outlets.secret.clone());
        let composed = nodes().filter(|it| it.id.is_secret() && it.link == Link::Part);
        let composed = composed
            .map(|it| SecretName { namespace: it.id.namespace.clone(), name: it.id.name.clone() });
        let mut secrets: Vec<_> =
            own.clone().filter(|_| !is_hollow).into_iter().chain(composed).collect();
        if secrets.is_empty() && own.is_none() {
            secrets.extend(outlets().filter_map(|it| it.secret.clone()));
        }
        secrets.retain(|it| is_shown(it.namespace.as_deref()));

        // What the product's author chose to publish comes before what its parts happen to report.
        let published = tree.root().object().map(|it| it.outlets.endpoints.clone());
        let reported = || outlets().flat_map(|it| it.endpoints.clone()).collect();
        Self { secrets, endpoints: published.filter(|it| !it.is_empty()).unwrap_or_else(reported) }
    }
}
