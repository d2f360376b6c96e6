//! Writes to the real API server what the real controllers once wrote.

use std::collections::BTreeMap;

use reqwest::Method;
use serde_json::{Value, json};

use super::objects::{self, MANAGED, TOOLS, apply, object, path, set_status};
use super::recording;
use super::story::{Act, Cast, Tool};
use crate::servers::world::World;
use crate::support::app::{text, with};

pub struct Replay<'a> {
    world: &'a World,
    tool: Tool,
    /// By path, without their finalizers.
    written: BTreeMap<String, Value>,
}

impl<'a> Replay<'a> {
    pub async fn start(world: &'a World, tool: Tool) -> Self {
        for kind in MANAGED.into_iter().chain(TOOLS) {
            world.cluster.install(&objects::stand_in(world, kind)).await;
        }
        objects::offer(world, objects::platform(world)).await;
        Self { world, tool, written: BTreeMap::new() }
    }

    pub async fn finish(self) {
        objects::withdraw(self.world, objects::platform(self.world)).await;
    }

    async fn write(&mut self, recorded: Value) {
        let own = json!({"generation": null, "deletionTimestamp": null, "finalizers": null});
        let body = with(recorded.clone(), json!({"metadata": own, "status": null}));
        let mut live = apply(
            self.world,
            &with(body.clone(), json!({"metadata": {"finalizers": ["example.com/replay"]}})),
        )
        .await;
        if recorded["metadata"]["deletionTimestamp"].is_string() {
            live = self.world.cluster.call(Method::DELETE, &path(&body), None).await.1;
        }
        self.written.insert(path(&body), body);

        // The API server counts generations itself. A condition stays as far behind as it was.
        let generation = |object: &Value| object["metadata"]["generation"].as_i64().unwrap();
        let shift = generation(&live) - generation(&recorded);
        let Some(mut status) = recorded.get("status").cloned() else { return };
        let conditions = status.get_mut("conditions").and_then(Value::as_array_mut);
        for observed in
            conditions.into_iter().flatten().filter_map(|it| it.get_mut("observedGeneration"))
        {
            *observed = json!(observed.as_i64().unwrap() + shift);
        }
        set_status(self.world, &live, status).await;
    }

    async fn remove(&mut self, kind: &str, name: &str) {
        let path = path(&object(self.world, kind, name, json!({})));
        apply(self.world, &self.written.remove(&path).unwrap()).await;
        self.world.delete(&path).await;
    }
}

impl Cast for Replay<'_> {
    async fn play(&mut self, scene: &str, _: &[Act]) {
        for line in recording::scene(self.world, self.tool, scene) {
            match line["gone"].as_str() {
                Some(name) => self.remove(text(&line["kind"]), name).await,
                None => self.write(line).await,
            }
        }
    }
}
