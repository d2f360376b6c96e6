//! Where to connect, and which Secrets hold the rest. No Secret is read for it.

use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::object::text;
use super::{Link, Node, Object, Tree};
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
    secret: Option<Box<SecretName>>,
    /// Each field as text, and its address.
    addresses: Box<[[Box<str>; 2]]>,
}

impl Outlets {
    pub fn read(object: &Value, id: &ObjectRef) -> Self {
        let written = &object["spec"]["writeConnectionSecretToRef"];
        let namespace = id.namespace.clone().or_else(|| text(&written["namespace"]));
        let mut addresses = Vec::new();
        gather(&object["status"], &FieldPath::from("status"), &mut addresses);
        Self {
            secret: text(&written["name"]).map(|name| Box::new(SecretName { namespace, name })),
            addresses: addresses.as_slice().into(),
        }
    }

    fn secret(&self) -> Option<SecretName> {
        self.secret.as_deref().cloned()
    }
}

fn endpoints(object: &Object) -> impl Iterator<Item = Endpoint> {
    object.outlets.addresses.iter().map(|[field, address]| Endpoint {
        resource: object.id.to_string(),
        field: FieldPath::from(&**field),
        address: address.to_string(),
    })
}

fn gather(value: &Value, at: &FieldPath, found: &mut Vec<[Box<str>; 2]>) {
    const DEEPEST: usize = 3;
    // A wrapped manifest may be a Secret.
    for (key, value) in
        value.as_object().into_iter().flatten().filter(|(key, _)| *key != "manifest")
    {
        let name = key.to_ascii_lowercase();
        let is_named_so = ENDINGS.iter().any(|it| name.ends_with(it));
        let address = match value {
            Value::Object(_) if at.steps().len() < DEEPEST => {
                gather(value, &at.key(key), found);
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
        found.push([at.key(key).to_string().into(), address.into()]);
    }
}

impl Connection {
    /// `is_shown` picks the namespaces that the reader may know of.
    pub fn of(tree: &Tree, is_shown: impl Fn(Option<&str>) -> bool) -> Self {
        let is_current =
            |it: &&Node| it.link != Link::Former && is_shown(it.id.namespace.as_deref());
        let nodes = || tree.nodes.iter().filter(is_current);
        let objects = || nodes().filter_map(Node::object);

        // A claim's Secret is a copy of its composite's. With none to copy, no error shows.
        let composite = tree.nodes.get(1).and_then(Node::object);
        let is_hollow = composite.is_some_and(|it| {
            it.binding.as_ref().is_some_and(|it| it.claim.is_some()) && it.outlets.secret.is_none()
        });
        let own = tree.root().object().and_then(|it| it.outlets.secret());
        let composed = nodes().filter(|it| it.id.is_secret() && it.link == Link::Part);
        let composed = composed
            .map(|it| SecretName { namespace: it.id.namespace.clone(), name: it.id.name.clone() });
        let mut secrets: Vec<_> =
            own.clone().filter(|_| !is_hollow).into_iter().chain(composed).collect();
        if secrets.is_empty() && own.is_none() {
            secrets.extend(objects().filter_map(|it| it.outlets.secret()));
        }
        secrets.retain(|it| is_shown(it.namespace.as_deref()));

        // What the product's author chose to publish comes before what its parts happen to report.
        let published = tree.root().object().map(|it| Vec::from_iter(endpoints(it)));
        let reported = || objects().flat_map(|it| endpoints(it)).collect();
        Self { secrets, endpoints: published.filter(|it| !it.is_empty()).unwrap_or_else(reported) }
    }
}
