//! Resources and our API as entities.
//!
//! Most catalogs are open to everyone who can sign in. So an entity says how a resource is doing,
//! but holds nothing of its spec and no message from the cluster.

use serde_json::{Value, json};
use url::form_urlencoded::byte_serialize;

use super::json::compact;
use super::names;
use super::portal::Portal;
use crate::auth::backstage::Reference;
use crate::inventory::Resource;
use crate::model::{Action, ResourceId, WhoActs};
use crate::service::Linked;

pub const SYSTEM_KEY: &str = "backstage.io/system";
const PART_OF_KEY: &str = "app.kubernetes.io/part-of";
/// What Backstage's own examples say where there is none.
const NO_OWNER: &str = "unknown";

impl Portal {
    pub(super) fn api_entity(&self, mut openapi: Value) -> Value {
        openapi["servers"] = json!([{"url": self.public_url}]);
        json!({
            "apiVersion": "backstage.io/v1alpha1",
            "kind": "API",
            "metadata": {
                "name": "claimdesk",
                "title": "Claimdesk",
                "description": "Request infrastructure, and follow it until it is ready.",
                "tags": ["claimdesk"],
                "links": [{"title": "Console", "url": format!("{}/", self.public_url)}],
            },
            "spec": {
                "type": "openapi",
                "lifecycle": "production",
                "owner": self.owner_ref(self.owner.as_deref().unwrap_or(NO_OWNER)),
                "definition": openapi.to_string(),
            },
        })
    }

    pub(super) fn resource_entity(&self, linked: &Linked) -> Value {
        let Linked { resource, product, depends_on, is_elsewhere, .. } = linked;
        let Resource { id, owner, status, simulated, .. } = resource;
        let health = status.health.to_string();
        // What passes by itself causes no event, so it would go stale here.
        let lasting = status.diagnosis.as_ref().filter(|it| it.who_acts != WhoActs::Nobody);
        let place = id.namespace.as_ref().map(|it| format!(" in {it}")).unwrap_or_default();
        let tags = ["claimdesk", &health].into_iter().chain(simulated.then_some("simulated"));
        let depends_on: Vec<_> = depends_on.iter().map(names::resource_ref).collect();
        json!({
            "apiVersion": "backstage.io/v1alpha1",
            "kind": "Resource",
            "metadata": {
                "name": names::resource(id),
                "title": id.name,
                "description": format!("{}{place} on {}", product.title, id.control_plane),
                "tags": Value::from_iter(tags),
                "labels": {"claimdesk.io/health": health},
                "annotations": compact(json!({
                    "claimdesk.io/resource": id.key(),
                    "claimdesk.io/health": health,
                    "claimdesk.io/cause": lasting.map(|it| &it.cause),
                    "claimdesk.io/who-acts": lasting.map(|it| it.who_acts),
                    "claimdesk.io/owner": owner,
                })),
                "links": self.links(linked, *is_elsewhere),
            },
            "spec": compact(json!({
                "type": id.kind(),
                "owner": self.owner_ref(owner.as_deref().unwrap_or(NO_OWNER)),
                "system": system(linked),
                "dependsOn": Some(depends_on).filter(|it| !it.is_empty()),
            })),
        })
    }

    fn links(&self, Linked { resource, product, .. }: &Linked, is_elsewhere: bool) -> Vec<Value> {
        let id @ ResourceId { control_plane, namespace, name, .. } = &resource.id;
        // A manifest that was written by hand may have any name.
        let encoded =
            |text: &str| String::from_iter(byte_serialize(text.as_bytes())).replace('+', "%20");
        let path = [&id.product, id.namespace_segment(), name].map(encoded).join("/");
        let console = format!("{}/resources/{path}?controlPlane={control_plane}", self.public_url);
        let mut links = vec![json!({"title": "Status", "url": console, "icon": "dashboard"})];

        let has_templates = resource.manifest.is_some() && !product.hidden;
        if let Some(app) = self.app_url.as_ref().filter(|_| has_templates) {
            let values =
                encoded(&compact(json!({"name": name, "namespace": namespace})).to_string());
            for (title, action) in [("Change", Action::Update), ("Delete", Action::Delete)] {
                let elsewhere = is_elsewhere.then_some(control_plane.as_str());
                let template = names::template(action, &id.product, elsewhere);
                let url = format!("{app}/create/templates/default/{template}?formData={values}");
                links.push(json!({"title": title, "url": url}));
            }
        }
        links
    }
}

/// The system that the resource names, else the one that its namespace names.
fn system(Linked { resource, namespace, .. }: &Linked) -> Option<String> {
    let named_by = |object: &Value| {
        let metadata = &object["metadata"];
        let named = metadata["annotations"][SYSTEM_KEY].as_str();
        let named = named.or(metadata["labels"][PART_OF_KEY].as_str())?;
        Some(Reference::parse(named, "system")?.to_string())
    };
    resource.object().as_deref().and_then(named_by).or_else(|| named_by(namespace.as_deref()?))
}
