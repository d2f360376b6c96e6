//! A stand-in for the kubelet: it lays out a Deployment's volumes in a folder and runs its container
//! as a process, with the Deployment's arguments and variables.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reqwest::Method;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::helm::NAME;
use super::items;
use crate::servers::world::World;
use crate::support::app::{App, text};
use crate::support::needs;

pub struct Pod<'a> {
    world: &'a World,
    pub template: Value,
    root: TempDir,
}

impl<'a> Pod<'a> {
    pub async fn of_release(world: &'a World) -> Self {
        let pod = Self { world, template: template(world).await, root: TempDir::new().unwrap() };
        pod.update_volumes().await;

        let account = text(&pod.template["spec"]["serviceAccountName"]);
        let path =
            format!("/api/v1/namespaces/{}/serviceaccounts/{account}/token", world.namespace);
        let (_, issued) = world.cluster.call(Method::POST, &path, Some(&json!({"spec": {}}))).await;
        let of_admin = fs::read_to_string(needs::bed("BED_KUBECONFIG").unwrap()).unwrap();
        let mut kubeconfig: Value = serde_saphyr::from_str(&of_admin).unwrap();
        kubeconfig["users"][0]["user"]["token"] = text(&issued["status"]["token"]).into();
        fs::write(pod.inside("/kubeconfig"), kubeconfig.to_string()).unwrap();
        pod
    }

    pub fn container(&self) -> &Value {
        &self.template["spec"]["containers"][0]
    }

    pub fn start(&self) -> App {
        let arguments: Vec<_> = self.arguments();
        let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
        App::start_with(TempDir::new().unwrap(), &arguments, self.variables())
    }

    pub fn arguments(&self) -> Vec<String> {
        items(&self.container()["args"]).iter().map(|it| self.rerooted(text(it))).collect()
    }

    /// A process has neither a port of its own nor a token at the pod's fixed path.
    pub fn variables(&self) -> Vec<(String, String)> {
        let own = items(&self.container()["env"]).iter();
        let own = own.map(|it| (text(&it["name"]), self.rerooted(text(&it["value"]))));
        let kubeconfig = self.inside("/kubeconfig").display().to_string();
        let played = [
            ("CLAIMDESK_LISTEN", "127.0.0.1:0".to_owned()),
            ("CLAIMDESK_CONTROL_PLANES__TEST__KUBECONFIG", kubeconfig),
        ];
        own.chain(played).map(|(name, value)| (name.to_owned(), value)).collect()
    }

    pub async fn update_volumes(&self) {
        for mount in items(&self.container()["volumeMounts"]) {
            assert!(mount["subPath"].is_null(), "a subPath is never updated");
            let volumes = items(&self.template["spec"]["volumes"]);
            let volume = volumes.iter().find(|it| it["name"] == mount["name"]).unwrap();
            let folder = self.inside(text(&mount["mountPath"]));
            fs::create_dir_all(&folder).unwrap();
            if let Some(files) = self.files_of(volume).await {
                swap_in(&folder, &files);
            }
        }
    }

    async fn files_of(&self, volume: &Value) -> Option<BTreeMap<String, String>> {
        let (plural, name) = match volume["configMap"]["name"].as_str() {
            Some(name) => ("configmaps", name),
            None => ("secrets", volume["secret"]["secretName"].as_str()?),
        };
        let path = format!("/api/v1/namespaces/{}/{plural}/{name}", self.world.namespace);
        let (status, object) = self.world.cluster.call(Method::GET, &path, None).await;
        assert_eq!(status, 200, "{object}");
        let content = |key: &str| match (plural, text(&object["data"][key])) {
            ("secrets", it) => String::from_utf8(BASE64_STANDARD.decode(it).unwrap()).unwrap(),
            (_, it) => self.rerooted(it),
        };
        Some(match volume["secret"]["items"].as_array() {
            Some(chosen) => chosen
                .iter()
                .map(|it| (text(&it["path"]).to_owned(), content(text(&it["key"]))))
                .collect(),
            None => (object["data"].as_object().into_iter().flatten())
                .map(|(key, _)| (key.clone(), content(key)))
                .collect(),
        })
    }

    fn inside(&self, path: &str) -> PathBuf {
        self.root.path().join(path.trim_start_matches('/'))
    }

    /// Has each path that leads into a volume lead into our folder.
    fn rerooted(&self, words: &str) -> String {
        let mounts = items(&self.container()["volumeMounts"]).iter();
        let mounts: Vec<_> = mounts.map(|it| regex::escape(text(&it["mountPath"]))).collect();
        let any = regex::Regex::new(&format!(r#"(^|["'])({})"#, mounts.join("|"))).unwrap();
        any.replace_all(words, format!("${{1}}{}$2", self.root.path().display())).into_owned()
    }
}

pub async fn template(world: &World) -> Value {
    let path = format!("/apis/apps/v1/namespaces/{}/deployments/{NAME}", world.namespace);
    world.cluster.call(Method::GET, &path, None).await.1["spec"]["template"].take()
}

/// As the kubelet does it: each file is a link through `..data`, which is swapped in one step.
fn swap_in(folder: &Path, files: &BTreeMap<String, String>) {
    let version = format!("..{}", uuid::Uuid::new_v4());
    fs::create_dir(folder.join(&version)).unwrap();
    for (name, content) in files {
        fs::write(folder.join(&version).join(name), content).unwrap();
    }
    let before = fs::read_link(folder.join("..data"));
    symlink(&version, folder.join("..data_tmp")).unwrap();
    fs::rename(folder.join("..data_tmp"), folder.join("..data")).unwrap();
    for name in files.keys().filter(|it| !folder.join(it).is_symlink()) {
        symlink(Path::new("..data").join(name), folder.join(name)).unwrap();
    }
    if let Ok(before) = before {
        fs::remove_dir_all(folder.join(before)).unwrap();
    }
}
