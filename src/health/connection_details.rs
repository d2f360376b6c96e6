//! The Secret and the addresses that one object reports.

use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::scalars::text;
use crate::model::{FieldPath, ObjectRef};

/// How the names of fields end that tell where to connect.
const ENDINGS: [&str; 8] =
    ["endpoint", "address", "host", "hostname", "fqdn", "dnsname", "url", "port"];

#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
pub struct SecretName {
    pub namespace: Option<String>,
    pub name: String,
}

/// What one object adds to a connection.
#[derive(Debug, Default)]
pub(super) struct ConnectionDetails {
    pub secret: Option<Box<SecretName>>,
    /// Each field as text, and its address.
    pub addresses: Box<[[Box<str>; 2]]>,
}

impl ConnectionDetails {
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

    pub fn secret(&self) -> Option<SecretName> {
        self.secret.as_deref().cloned()
    }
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
