//! What the controllers wrote, scene by scene, without what differs from run to run.
//!
//! A file has a line for each object that a scene changed, managed resources first. Commits are
//! numbered along `main`, and every time is the same.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use regex::Regex;
use serde_json::{Value, json};

use super::objects::{COMPOSED, MANAGED, PLACEHOLDER, TOOLS, list, path};
use super::story::Tool;
use crate::servers::world::World;
use crate::support::app::with;
use crate::support::{eventually, project};

const TIME: &str = "2026-01-01T00:00:00Z";

/// A controller does not say when it is done, so a scene ends when nothing changes for this long.
const CALM: Duration = Duration::from_secs(4);

pub struct Recorder {
    /// Where the programs keep their files.
    folder: String,
    before: Vec<Value>,
    text: String,
}

impl Recorder {
    pub fn new(folder: &Path) -> Self {
        let text =
            "# Recorded by tests/it/controllers. The test wrote the managed resources' status.\n";
        Self { folder: folder.display().to_string(), before: Vec::new(), text: text.to_owned() }
    }

    pub async fn record(&mut self, world: &World, scene: &str) {
        let kinds = [&MANAGED[..], &COMPOSED, &TOOLS].concat();
        let now = eventually("the cluster to calm down", async || {
            let earlier = list(world, &kinds).await;
            tokio::time::sleep(CALM).await;
            let now = list(world, &kinds).await;
            if now == earlier { Ok(now) } else { Err(scene.to_owned()) }
        })
        .await;
        let now = self.neutral(world, now.into_iter().map(trimmed).collect());

        let gone = self.before.iter().filter(|old| now.iter().all(|it| path(it) != path(old)));
        let gone = gone.map(|it| json!({"kind": it["kind"], "gone": it["metadata"]["name"]}));
        let changed = now.iter().filter(|it| !self.before.contains(it)).cloned();
        let mut lines: Vec<_> = changed.chain(gone).collect();
        lines.sort_by_key(|line| kinds.iter().position(|kind| line["kind"] == *kind));
        self.text += &format!("{scene}:\n");
        self.text.extend(lines.iter().map(|line| format!("  - {line}\n")));
        self.before = now;
    }

    fn neutral(&self, world: &World, objects: Value) -> Vec<Value> {
        let time = Regex::new(r"\d{4}-\d\d-\d\dT[\d:.]+Z").unwrap();
        let text = time.replace_all(&objects.to_string(), TIME).replace(&self.folder, "/tmp");
        let pairs = particulars(world).into_iter();
        let text = pairs.fold(text, |text, (real, neutral)| text.replace(&real, &neutral));
        serde_json::from_str(&text).unwrap()
    }

    pub fn save(&self, tool: Tool) {
        fs::write(file(tool), &self.text).unwrap();
    }
}

/// A scene's lines, as they would be in this test.
pub fn scene(world: &World, tool: Tool, name: &str) -> Vec<Value> {
    let scenes: Value = serde_saphyr::from_str(&fs::read_to_string(file(tool)).unwrap()).unwrap();
    let now = jiff::Timestamp::now().round(jiff::Unit::Second).unwrap().to_string();
    let text = scenes[name].to_string().replace(TIME, &now);
    let pairs = particulars(world).into_iter();
    let text = pairs.fold(text, |text, (real, neutral)| text.replace(&neutral, &real));
    serde_json::from_str(&text).unwrap_or_else(|_| panic!("record the scene {name:?}"))
}

fn file(tool: Tool) -> PathBuf {
    let name = if tool == Tool::Flux { "flux" } else { "argo-cd" };
    project(&format!("tests/fixtures/controllers/{name}.yaml"))
}

/// What is this run's own, each with what stands for it in a recording.
fn particulars(world: &World) -> Vec<(String, String)> {
    let clone = world.gitea.clone();
    let commits = std::iter::successors(Some(clone.tip("main")), |it| it.parent(0).ok());
    let commits: Vec<_> = commits.map(|it| it.id().to_string()).collect();
    let numbered = commits.into_iter().rev().zip((1..).map(|number| format!("{number:040}")));
    let port = world.gitea.url.rsplit(':').next().unwrap();
    let names = [
        (world.namespace.clone(), PLACEHOLDER.to_owned()),
        (format!(":{port}/"), ":3000/".to_owned()),
    ];
    numbered.chain(names).collect()
}

fn trimmed(object: Value) -> Value {
    let metadata = json!({
        "uid": null, "resourceVersion": null, "creationTimestamp": null, "managedFields": null,
        "ownerReferences": null, "generateName": null, "deletionGracePeriodSeconds": null,
        "annotations": {"kubectl.kubernetes.io/last-applied-configuration": null},
    });
    let mut object = with(object, json!({"metadata": metadata, "operation": null}));
    for (parent, keys) in [
        ("/status", &["history", "summary", "controllerNamespace", "sourceHydrator"][..]),
        ("/status/artifact", &["url", "path", "digest", "size"]),
        ("/status/sync", &["comparedTo"]),
        ("/status/operationState", &["operation"]),
        ("/status/operationState/syncResult", &["source"]),
    ] {
        if let Some(Value::Object(fields)) = object.pointer_mut(parent) {
            fields.retain(|key, _| !keys.contains(&key.as_str()));
        }
    }
    object
}
