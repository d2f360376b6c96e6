//! Writes to the real API server what Crossplane and a provider once wrote, at the same pace.

use std::cell::RefCell;
use std::collections::BTreeMap;

use jiff::SignedDuration;
use reqwest::Method;
use serde_json::{Value, json};

use super::cast::{Act, Cast, next_whole_second, sleep_until};
use super::recording::{Recording, key, status_of};
use crate::controllers::objects::{apply, path, set_status};
use crate::servers::world::World;
use crate::support::app::{text, with};

pub struct Replay<'a> {
    world: &'a World,
    recording: Recording,
    /// As recorded, by key.
    objects: RefCell<BTreeMap<String, Value>>,
    uids: RefCell<BTreeMap<String, Value>>,
    cloud: RefCell<Vec<String>>,
}

impl<'a> Replay<'a> {
    pub fn new(case: &str, world: &'a World) -> Self {
        let (objects, uids, cloud) = Default::default();
        Self { world, recording: Recording::load(case, &world.namespace), objects, uids, cloud }
    }

    async fn write(&self, key: &str, patch: &Value) {
        let old = self.objects.borrow().get(key).cloned().unwrap_or_else(|| json!({}));
        let new = with(old.clone(), patch.clone());
        self.objects.borrow_mut().insert(key.to_owned(), new.clone());

        let body = self.body(&new);
        if old.get("kind").is_none() || body != self.body(&old) {
            let live = apply(self.world, &body).await["metadata"].take();
            // Conditions name generations. The garbage collector may begin a deletion early.
            if live["deletionTimestamp"].is_null() {
                assert_eq!(live["generation"], new["metadata"]["generation"], "{key}");
            }
            self.uids.borrow_mut().insert(key.to_owned(), live["uid"].clone());
        }
        if patch["metadata"]["deletionTimestamp"].is_string() {
            self.world.cluster.call(Method::DELETE, &path(&new), None).await;
        }
        if patch["status"].is_object() {
            set_status(self.world, &new, status_of(&new)).await;
        }
    }

    /// What is written of an object, apart from its status.
    fn body(&self, object: &Value) -> Value {
        let own = json!({"generation": null, "deletionTimestamp": null});
        let mut body = with(object.clone(), json!({"metadata": own, "status": null}));
        let identify = |reference: &mut Value| {
            let uid = self.uids.borrow()[&key(&reference["kind"], &reference["name"])].clone();
            reference["uid"] = uid;
        };
        let owners = body.pointer_mut("/metadata/ownerReferences").and_then(Value::as_array_mut);
        owners.into_iter().flatten().for_each(identify);
        body.get_mut("involvedObject").into_iter().for_each(identify);
        body
    }

    async fn remove(&self, key: &str) {
        let object = self.objects.borrow_mut().remove(key).unwrap();
        if object["metadata"]["finalizers"].is_array() {
            let released = with(self.body(&object), json!({"metadata": {"finalizers": null}}));
            apply(self.world, &released).await;
        }
        self.world.delete(&path(&object)).await;
    }
}

#[async_trait::async_trait(?Send)]
impl Cast for Replay<'_> {
    async fn play(&self, scene: &str, _: &[Act]) {
        let start = next_whole_second().await;
        for line in self.recording.scene(scene, start) {
            sleep_until(start + SignedDuration::from_secs_f64(line["at"].as_f64().unwrap())).await;
            if let Some(key) = line["gone"].as_str() {
                self.remove(key).await;
            } else if let Some(cloud) = line.get("cloud") {
                self.cloud.replace(serde_json::from_value(cloud.clone()).unwrap());
            } else {
                self.write(text(&line["object"]), &line["set"]).await;
            }
        }
    }

    async fn cloud(&self) -> Vec<String> {
        self.cloud.borrow().clone()
    }
}
