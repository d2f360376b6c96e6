//! Teams' folders on the real Gitea, and a stand-in for the GitOps tool that applies them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::process::Command;

use reqwest::Method;
use serde_json::{Value, json};

use crate::controllers::objects::path;
use crate::deliveries::site::write_all;
use crate::servers::world::World;
use crate::support::app::{App, cache_manifest, route, text};
use crate::support::overlays::{PLACEMENT, borrowed, flux_kustomization};
use crate::support::repo::Repo;
use crate::support::{eventually, needs};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Layout {
    Plain,
    Overlays,
}

pub struct Site<'a> {
    pub world: &'a World,
    pub repo: Repo,
    layout: Layout,
    /// Their namespaces.
    pub teams: Vec<String>,
    /// Whether it is Crossplane's stand-in too.
    pub plays_crossplane: bool,
    /// The path of an object that fails once its spec changes.
    pub failing: Option<String>,
    /// The commit, and each object by its path.
    applied: RefCell<(Option<git2::Oid>, BTreeMap<String, Value>)>,
}

impl<'a> Site<'a> {
    /// Each team has these caches. In overlays they come from one base.
    pub async fn new(world: &'a World, layout: Layout, teams: &[&str], caches: &[&str]) -> Self {
        let teams = Vec::from_iter(teams.iter().map(|it| format!("{}-{it}", world.namespace)));
        let mut files = Vec::new();
        for team in &teams {
            world.cluster.ensure_namespace(team).await;
            if layout == Layout::Plain {
                let file =
                    |name| (format!("claims/{team}/{name}.yaml"), cache_manifest(team, name));
                files.extend(caches.iter().copied().map(file));
                continue;
            }
            let overlay = format!(
                "namespace: {team}\nresources:\n  - ../../base\nsortOptions:\n  order: fifo\n"
            );
            files.push((format!("overlays/{team}/kustomization.yaml"), overlay));
            files.push(flux_kustomization(team, &format!("overlays/{team}")));
        }
        if layout == Layout::Overlays {
            let names = Vec::from_iter(caches.iter().map(|it| format!("{it}.yaml")));
            files.push((
                "base/kustomization.yaml".to_owned(),
                format!("resources: {}\n", json!(names)),
            ));
            files.extend(
                caches.iter().map(|it| (format!("base/{it}.yaml"), cache_manifest("base", it))),
            );
        }
        let repo = world.gitea.clone();
        if !files.is_empty() {
            repo.write("main", &borrowed(&files));
        }
        Self {
            world,
            repo,
            layout,
            teams,
            plays_crossplane: true,
            failing: None,
            applied: RefCell::default(),
        }
    }

    pub fn config(&self) -> String {
        let placement = if self.layout == Layout::Overlays { PLACEMENT } else { "" };
        let status = if self.plays_crossplane { "[status]\npassing_seconds = 3\n" } else { "" };
        self.world.config(&self.world.gitea.url) + placement + status
    }

    /// Applies and prunes what has changed on `main`.
    pub async fn sync(&self) {
        let tip = self.repo.tip("main");
        let (commit, before) = self.applied.borrow().clone();
        if commit == Some(tip.id()) {
            return;
        }
        let wanted = self.render(&self.repo.files_at(&tip));
        for (path, object) in wanted.iter().filter(|(path, it)| before.get(*path) != Some(it)) {
            let mut object = object.clone();
            if self.failing.as_ref() == Some(path) && before.contains_key(path) {
                object["metadata"]["annotations"]["sandbox.claimdesk.io/fail"] = json!("true");
            }
            self.world.cluster.apply(path, &object).await;
            while self.plays_crossplane && self.world.reconcile(path).await {}
        }
        for path in before.keys().filter(|it| !wanted.contains_key(*it)) {
            self.world.cluster.call(Method::DELETE, path, None).await;
        }
        self.applied.replace((Some(tip.id()), wanted));
    }

    fn render(&self, files: &BTreeMap<String, String>) -> BTreeMap<String, Value> {
        let texts = match self.layout {
            Layout::Plain => files
                .iter()
                .filter(|(it, _)| it.starts_with("claims/"))
                .map(|(_, it)| it.clone())
                .collect(),
            Layout::Overlays => {
                let folder = tempfile::TempDir::new().unwrap();
                write_all(folder.path(), files);
                Vec::from_iter(self.teams.iter().map(|team| {
                    let mut build = Command::new(needs::bed_program("kustomize").unwrap());
                    let built = build
                        .arg("build")
                        .arg(folder.path().join("overlays").join(team))
                        .output()
                        .unwrap();
                    assert!(built.status.success(), "{built:?}");
                    String::from_utf8(built.stdout).unwrap()
                }))
            }
        };
        let objects = texts.iter().flat_map(|it| serde_saphyr::from_multiple::<Value>(it).unwrap());
        objects.map(|it| (path(&it), it)).collect()
    }

    /// Approves a request, and syncs until it has ended well.
    pub async fn land(&self, app: &App, request: &Value) -> Value {
        app.approve(request).await;
        let ended = eventually("the request to end", async || {
            let record = app.get("admin", &route(request, "?wait=ready&timeout=1")).await.body;
            self.sync().await;
            if record["done"] == true { Ok(record) } else { Err(format!("{record:#}")) }
        })
        .await;
        assert_eq!(ended["succeeded"], true, "{ended:#}");
        ended
    }

    pub async fn provision(&self, app: &App, body: &Value) -> Value {
        self.land(app, &app.submit(body).await).await
    }

    pub fn cache_path(namespace: &str, name: &str) -> String {
        format!("/apis/platform.example.com/v1alpha1/namespaces/{namespace}/valkeycaches/{name}")
    }

    pub async fn live_cache(&self, namespace: &str, name: &str) -> Value {
        let (status, live) =
            self.world.cluster.call(Method::GET, &Self::cache_path(namespace, name), None).await;
        assert_eq!(status, 200, "{}", text(&live["message"]));
        live
    }
}
