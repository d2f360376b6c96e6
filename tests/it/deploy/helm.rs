//! Helm and kubectl, on the bed's API server.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::run;
use crate::support::app::with;
use crate::support::{needs, project};

/// Of the release `desk`.
pub const NAME: &str = "desk-claimdesk";

pub struct Helm {
    programs: PathBuf,
    kubeconfig: String,
    namespace: String,
    home: TempDir,
}

impl Helm {
    pub fn in_namespace(namespace: &str) -> Option<Self> {
        Some(Self {
            programs: needs::bed("BED_BIN")?.into(),
            kubeconfig: needs::bed("BED_KUBECONFIG")?,
            namespace: namespace.to_owned(),
            home: TempDir::new().unwrap(),
        })
    }

    fn program(&self, name: &str) -> Command {
        let mut command = Command::new(self.programs.join(name));
        command.env_clear().env("HOME", self.home.path()).env("KUBECONFIG", &self.kubeconfig);
        command.args(["--namespace", &self.namespace]);
        command
    }

    fn file(&self, name: &str, text: &str) -> PathBuf {
        let path = self.home.path().join(name);
        fs::write(&path, text).unwrap();
        path
    }

    /// `values` are on top of the two that are required.
    pub fn run(&self, arguments: &[&str], values: &Value) -> Result<String, String> {
        let required = json!({"image": {"repository": "claimdesk"}, "config": "# none"});
        let values = self.file("values.json", &with(required, values.clone()).to_string());
        let mut helm = self.program("helm");
        run(helm.args(arguments).arg(project("deploy/helm/claimdesk")).arg("--values").arg(values))
    }

    pub fn render(&self, values: &Value) -> Vec<Value> {
        serde_saphyr::from_multiple(&self.run(&["template", "desk"], values).unwrap()).unwrap()
    }

    pub fn kubectl(&self, arguments: &[&str]) -> Result<String, String> {
        run(self.program("kubectl").args(arguments))
    }

    /// A warning, such as that of Pod Security, is a refusal too.
    pub fn dry_run(&self, objects: &[Value]) -> Result<String, String> {
        let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
        let file = self.file("objects.json", &list.to_string());
        let options = ["--dry-run=server", "--validate=strict", "--warnings-as-errors", "-f"];
        run(self.program("kubectl").arg("create").args(options).arg(file))
    }
}

#[track_caller]
pub fn the<'a>(objects: &'a [Value], kind: &str) -> &'a Value {
    objects.iter().find(|it| it["kind"] == kind).unwrap_or_else(|| panic!("there is no {kind}"))
}
