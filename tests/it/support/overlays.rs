//! A base with many overlays, and a `kustomize` that notes each of its runs.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

pub const IN_BASE: usize = 5;
pub const PLACEMENT: &str = "[[placements]]\npath = 'overlays/{namespace}/{kind}-{name}.yaml'\n";

/// Paths and texts. Each overlay has a Flux Kustomization, and patches the base's first cache.
pub fn files(overlays: usize) -> Vec<(String, String)> {
    let names = Vec::from_iter((0..IN_BASE).map(|n| format!("cache-{n}.yaml")));
    let mut files = vec![file("base/kustomization.yaml", &json!({"resources": names}))];
    files.extend((0..IN_BASE).map(|n| in_base(n, "small")));
    for n in 0..overlays {
        let (team, folder) = (team(n), folder(n));
        let overlay = json!({"namespace": team, "resources": ["../../base"], "patches": [{"path": "patch.yaml"}]});
        files.push(file(&format!("{folder}/kustomization.yaml"), &overlay));
        files.push(patch(n, "medium"));
        files.push(flux_kustomization(&team, &folder));
    }
    files
}

/// An overlay's namespace.
pub fn team(overlay: usize) -> String {
    format!("team-{overlay:03}")
}

pub fn folder(overlay: usize) -> String {
    format!("overlays/{}", team(overlay))
}

pub fn in_base(n: usize, size: &str) -> (String, String) {
    file(&format!("base/cache-{n}.yaml"), &cache(n, json!({"region": "eu-west-1", "size": size})))
}

pub fn patch(overlay: usize, size: &str) -> (String, String) {
    file(&format!("{}/patch.yaml", folder(overlay)), &cache(0, json!({"size": size})))
}

pub fn flux_kustomization(name: &str, folder: &str) -> (String, String) {
    let object = json!({
        "apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization",
        "metadata": {"name": name, "namespace": "flux-system"},
        "spec": {"sourceRef": {"kind": "GitRepository", "name": "claims"}, "path": folder, "prune": true},
    });
    file(&format!("flux/{name}.yaml"), &object)
}

fn cache(n: usize, spec: Value) -> Value {
    json!({
        "apiVersion": "platform.example.com/v1alpha1", "kind": "ValkeyCache",
        "metadata": {"name": format!("cache-{n}")}, "spec": spec,
    })
}

fn file(path: &str, object: &Value) -> (String, String) {
    (path.to_owned(), serde_saphyr::to_string(object).unwrap())
}

pub fn borrowed(files: &[(String, String)]) -> Vec<(&str, &str)> {
    files.iter().map(|(path, text)| (&**path, &**text)).collect()
}

pub struct Runs(TempDir);

impl Runs {
    pub fn of(kustomize: &Path) -> Self {
        let folder = TempDir::new().unwrap();
        let [wrapper, log] = ["kustomize", "log"].map(|it| folder.path().join(it));
        let script = format!("#!/bin/sh\necho \"$*\" >>{log:?}\nexec {kustomize:?} \"$@\"\n");
        fs::write(log, "").unwrap();
        fs::write(&wrapper, script).unwrap();
        fs::set_permissions(wrapper, fs::Permissions::from_mode(0o755)).unwrap();
        Self(folder)
    }

    /// The environment of a service whose runs are to be noted.
    pub fn variables(&self) -> Vec<(String, String)> {
        let path = format!("{}:{}", self.0.path().display(), std::env::var("PATH").unwrap());
        vec![("PATH".to_owned(), path)]
    }

    /// The folders that were built since the last call, sorted.
    pub fn take(&self) -> Vec<String> {
        let log = self.0.path().join("log");
        let text = fs::read_to_string(&log).unwrap();
        fs::write(log, "").unwrap();
        let folder = |line: &str| line.rsplit(" ./").next().unwrap().to_owned();
        let mut folders = Vec::from_iter(text.lines().map(folder));
        folders.sort();
        folders
    }
}
