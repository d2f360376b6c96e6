//! The servers of `scripts/bed.sh`: those that all tests share, or a set of one test's own.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{self, Command, Output};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use super::{needs, project};

pub struct Bed {
    variables: BTreeMap<String, String>,
    /// None for the shared bed, which no test may disturb.
    folder: Option<TempDir>,
}

impl Bed {
    pub fn shared() -> Option<Self> {
        needs::bed("BED_BIN")?;
        let variables = std::env::vars().filter(|(name, _)| name.starts_with("BED_")).collect();
        Some(Self { variables, folder: None })
    }

    /// Starts a bed on free ports. It is stopped when it is dropped.
    pub fn own() -> Option<Self> {
        needs::bed("BED_BIN")?;
        let folder = TempDir::new().unwrap();
        // Under root, the servers run as another account.
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
        let file = folder.path().join("env");
        let mut bed = Self { variables: BTreeMap::new(), folder: Some(folder) };
        succeed(bed.script("up").env("BED_PORT", free_ports().to_string()));
        let read =
            succeed(Command::new("bash").args(["-c", r#". "$0" && env"#]).arg(file).env_clear());
        let lines = String::from_utf8(read.stdout).unwrap();
        let pairs = lines.lines().filter_map(|it| it.split_once('='));
        bed.variables = pairs.map(|(name, value)| (name.into(), value.into())).collect();
        Some(bed)
    }

    /// A variable of its `env` file.
    pub fn get(&self, name: &str) -> String {
        self.variables[name].clone()
    }

    /// Waits until no other test on this bed holds the lock `name`, and holds it until the result
    /// is dropped. It is a file, since nextest gives each test a process of its own.
    pub async fn lock(&self, name: &str) -> File {
        let file = File::create(self.file(&format!("{name}.lock"))).unwrap();
        tokio::task::spawn_blocking(|| file.lock().map(|()| file)).await.unwrap().unwrap()
    }

    /// Has the first test of a run that gets here call `make`, and gives every test the result.
    /// If `make` panics, the next test tries.
    pub async fn once<T>(&self, name: &str, make: impl AsyncFnOnce() -> T) -> T
    where
        T: Serialize + DeserializeOwned,
    {
        // A bed may outlive a run, and the sources may change in between.
        let run = std::env::var("NEXTEST_RUN_ID").unwrap_or_else(|_| process::id().to_string());
        let result = self.file(&format!("{name}-{run}.json"));
        let lock = self.lock(name).await;
        if !result.exists() {
            let made = make().await;
            fs::write(&result, serde_json::to_vec(&made).unwrap()).unwrap();
            return made;
        }
        drop(lock);
        serde_json::from_slice(&fs::read(result).unwrap()).unwrap()
    }

    /// A file in the bed's folder, which goes when the bed does.
    fn file(&self, name: &str) -> PathBuf {
        Path::new(&self.get("BED_KUBECONFIG")).with_file_name(name)
    }

    pub fn stop(&self, server: &str) {
        succeed(self.script("stop").arg(server));
    }

    /// Returns once the server answers again.
    pub fn restart(&self, server: &str) {
        succeed(self.script("restart").arg(server));
    }

    fn script(&self, verb: &str) -> Command {
        let mut command = Command::new(project("scripts/bed.sh"));
        command.arg(verb).arg(self.folder.as_ref().expect("the shared bed is not ours").path());
        command
    }
}

impl Drop for Bed {
    fn drop(&mut self) {
        if self.folder.is_some() {
            let _ = self.script("down").status();
        }
    }
}

fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output
}

/// The first of six. They lie below those that the system hands out, so none is taken while its
/// server is down.
fn free_ports() -> u16 {
    let is_free = |port| TcpListener::bind(("127.0.0.1", port)).is_ok();
    let mut firsts = std::iter::repeat_with(|| rand::random_range(2000..3000_u16) * 10);
    firsts.find(|first| (*first..first + 6).all(is_free)).unwrap()
}
