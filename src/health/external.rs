//! The cloud resource behind a managed resource, and what becomes of it when that is deleted.

use serde_json::{Value, json};

use super::scalars::{fingerprint, text};
use crate::model::{ObjectRef, items};

/// A setting whose key ends like this says where a name is unique.
const PLACES: [&str; 14] = [
    "region",
    "location",
    "zone",
    "project",
    "namespace",
    "database",
    "schema",
    "instance",
    "cluster",
    "bucket",
    "role",
    "name",
    "id",
    "arn",
];

#[derive(Debug)]
pub struct External {
    /// Its external name. None until the cloud has given it one.
    pub name: Option<Box<str>>,
    /// It stays in the cloud when the managed resource is deleted.
    pub is_orphaned: bool,
    /// Its policies let it change nothing.
    pub is_observed: bool,
    /// Equal for two that may be one cloud resource.
    pub mark: Option<u64>,
    /// The mark rests on the name of a ProviderConfig, which means another in each namespace.
    is_mark_namespaced: bool,
}

impl External {
    /// None for anything but a managed resource.
    pub fn of(object: &Value) -> Option<Self> {
        Self::read(object, &ObjectRef::of(object))
    }

    pub(super) fn read(object: &Value, id: &ObjectRef) -> Option<Self> {
        let spec = &object["spec"];
        let settings = spec["forProvider"].as_object()?;
        let policies: Vec<_> =
            items(&spec["managementPolicies"]).filter_map(Value::as_str).collect();
        let is_usual = spec["managementPolicies"].is_null() || policies.contains(&"*");
        let is_observed =
            !is_usual && policies.iter().all(|it| ["Observe", "LateInitialize"].contains(it));

        // An Object of provider-kubernetes is named after itself, whatever it manages.
        let wrapped = settings.get("manifest").filter(|it| it["metadata"]["name"].is_string());
        let name = match wrapped {
            Some(manifest) => Some(ObjectRef::of(manifest).to_string()),
            None => text(&object["metadata"]["annotations"]["crossplane.io/external-name"]),
        };
        let (config, global_id) =
            (&spec["providerConfigRef"], global_id(&object["status"]["atProvider"]));
        let mark = name.as_ref().map(|name| {
            let place = global_id.map_or_else(
                || {
                    let places =
                        settings.iter().filter(|(key, it)| it.is_string() && names_place(key));
                    let mut places: Vec<_> = places.collect();
                    places.sort_by_key(|(key, _)| *key);
                    let namespace = wrapped.map(|it| &it["metadata"]["namespace"]);
                    json!([config["name"].as_str().unwrap_or("default"), namespace, places])
                },
                Value::from,
            );
            // A provider serves its namespaced kinds in a group with `.m.` in it.
            fingerprint(&(id.group().replace(".m.", "."), &id.kind, name, place))
        });
        Some(Self {
            name: name.map(Into::into),
            is_orphaned: match is_usual {
                true => spec["deletionPolicy"] == "Orphan",
                false => !policies.contains(&"Delete"),
            },
            is_observed,
            mark,
            is_mark_namespaced: global_id.is_none() && config["kind"] == "ProviderConfig",
        })
    }

    /// Equal for two that are one cloud resource, whichever namespaces they are in.
    pub(super) fn identity(&self, namespace: Option<&str>) -> Option<u64> {
        let namespace = namespace.filter(|_| self.is_mark_namespaced);
        self.mark.map(|mark| namespace.map_or(mark, |it| fingerprint(&(mark, it))))
    }
}

/// An id that names the account or project too.
fn global_id(reported: &Value) -> Option<&str> {
    let is_global = |id: &&str| {
        ["arn:", "/subscriptions/", "projects/", "https://"].iter().any(|it| id.starts_with(it))
    };
    ["arn", "selfLink", "id"].iter().filter_map(|key| reported[key].as_str()).find(is_global)
}

fn names_place(key: &str) -> bool {
    let last_word = &key[key.rfind(char::is_uppercase).unwrap_or_default()..];
    PLACES.iter().any(|it| it.eq_ignore_ascii_case(last_word))
}
