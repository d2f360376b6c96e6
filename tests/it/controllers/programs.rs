//! The controllers as processes of the test.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use serde_json::Value;
use tempfile::TempDir;
use tokio::net::TcpStream;

use crate::servers::world::World;
use crate::support::bed::Bed;
use crate::support::eventually;

pub struct Programs {
    folder: TempDir,
    kubeconfig: String,
    running: Vec<(String, Child)>,
}

impl Programs {
    pub fn new() -> Self {
        Self::on(&Bed::shared().unwrap())
    }

    pub fn on(bed: &Bed) -> Self {
        // Some of them cannot be told where to listen. This also makes every port free.
        let interfaces = fs::read_to_string("/proc/net/route").unwrap();
        assert_eq!(
            interfaces.lines().count(),
            1,
            "run this under `unshare -n`: see docs/gitops.md"
        );
        let kubeconfig = bed.get("BED_KUBECONFIG");
        Self { folder: TempDir::new().unwrap(), kubeconfig, running: Vec::new() }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Runs a program from PATH, which learns of no cluster or account but the bed's.
    pub fn start(&mut self, name: &str, arguments: &str, variables: &[(&str, &str)]) {
        let log = File::create(self.folder().join(format!("{name}.log"))).unwrap();
        let process = Command::new(name)
            .args(arguments.split_whitespace())
            .current_dir(self.folder())
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("KUBECONFIG", &self.kubeconfig)
            .envs(["HOME", "TMPDIR"].map(|key| (key, self.folder())))
            .envs(variables.iter().copied())
            .stdout(log.try_clone().unwrap())
            .stderr(log)
            .spawn();
        self.running.push((name.to_owned(), process.unwrap_or_else(|why| panic!("{name}: {why}"))));
    }
}

impl Drop for Programs {
    fn drop(&mut self) {
        for (name, process) in &mut self.running {
            process.kill().unwrap();
            process.wait().unwrap();
            if std::thread::panicking() {
                let log =
                    fs::read_to_string(self.folder.path().join(format!("{name}.log"))).unwrap();
                let lines: Vec<_> = log.lines().collect();
                eprintln!(
                    "{name} ended with:\n{}",
                    lines[lines.len().saturating_sub(8)..].join("\n")
                );
            }
        }
    }
}

pub async fn until_listening(port: u16) {
    eventually(&format!("port {port} to open"), async || {
        TcpStream::connect(("127.0.0.1", port)).await.map(drop).map_err(|why| why.to_string())
    })
    .await;
}

/// Installs the CRDs in one folder below `CONTROLLER_CRDS`.
pub async fn install_crds(world: &World, folder: &str) {
    let root = PathBuf::from(std::env::var_os("CONTROLLER_CRDS").expect("CONTROLLER_CRDS"));
    for file in fs::read_dir(root.join(folder)).unwrap() {
        let text = fs::read_to_string(file.unwrap().path()).unwrap();
        for crd in serde_saphyr::from_multiple::<Value>(&text).unwrap() {
            world.cluster.install(&crd).await;
        }
    }
}
