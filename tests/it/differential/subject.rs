//! A definition under test, moved to an API group that no other test uses.

use std::path::Path;

use serde_json::{Value, json};

use super::{items, text};
use crate::support::xcrd::crds_of;

pub struct Subject {
    /// Names it in a failure, and seeds its mutations.
    pub title: String,
    /// An XRD or a CRD, as we get it.
    pub definition: Value,
    /// The CRD whose objects are compared: that of the examples, or else an XRD's claim if any.
    pub crd: Value,
    pub examples: Vec<Value>,
}

impl Subject {
    pub fn new(file: &Path, mut definition: Value, mut examples: Vec<Value>) -> Self {
        let group = format!("d{}.example.com", uuid::Uuid::new_v4().simple());
        let name = format!("{}.{group}", text(&definition["spec"]["names"]["plural"]));
        definition["metadata"] = json!({"name": name});
        definition["spec"]["group"] = json!(group);
        // No webhook runs here, and no Composition is in the catalog.
        let left_out = ["conversion", "enforcedCompositionRef", "defaultCompositionRef"];
        definition["spec"].as_object_mut().unwrap().retain(|key, _| !left_out.contains(&&**key));
        definition.as_object_mut().unwrap().remove("status");

        let crd = match text(&definition["kind"]) {
            "CustomResourceDefinition" => definition.clone(),
            _ => {
                let is_meant = |crd: &Value| {
                    examples.iter().all(|it| it["kind"] == crd["spec"]["names"]["kind"])
                };
                crds_of(&definition).into_iter().rfind(is_meant).unwrap()
            }
        };
        for example in &mut examples {
            // With a uid, `validate` takes it for `kubectl get` output and checks it without.
            example["metadata"].as_object_mut().unwrap().remove("uid");
            let version = text(&example["apiVersion"]).rsplit('/').next().unwrap();
            example["apiVersion"] = json!(format!("{group}/{version}"));
        }
        Self { title: file.file_stem().unwrap().display().to_string(), definition, crd, examples }
    }

    /// An object with nothing but its type, in the last version that is served.
    pub fn blank(&self) -> Value {
        let spec = &self.crd["spec"];
        let version = items(&spec["versions"]).iter().rfind(|it| it["served"] == true).unwrap();
        json!({
            "apiVersion": format!("{}/{}", text(&spec["group"]), text(&version["name"])),
            "kind": spec["names"]["kind"],
            "metadata": {"name": "blank"},
        })
    }

    /// Without its conversion webhook, an object of another version loses fields when it is stored.
    pub fn is_stored_as_written(&self, object: &Value) -> bool {
        let stored = items(&self.crd["spec"]["versions"]).iter().find(|it| it["storage"] == true);
        stored.unwrap()["schema"]["openAPIV3Schema"] == *self.schema_of(object)
    }

    pub fn schema_of(&self, object: &Value) -> &Value {
        let name = text(&object["apiVersion"]).rsplit('/').next().unwrap();
        let version = items(&self.crd["spec"]["versions"]).iter().find(|it| it["name"] == name);
        &version.unwrap()["schema"]["openAPIV3Schema"]
    }
}
