//! `claimdesk doctor`, with faults put in.

mod cluster;
mod database;
mod files;
mod repositories;

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use super::items;
use crate::support::BINARY;
use crate::support::app::text;

pub struct Report(Value);

impl Report {
    pub async fn of(doctor: &mut Command) -> Self {
        let doctor = std::mem::replace(doctor, Command::new(""));
        let ended = tokio::process::Command::from(doctor).arg("--output=json").output().await;
        let ended = ended.unwrap();
        let complaint = String::from_utf8_lossy(&ended.stderr);
        let report = Self(serde_json::from_slice(&ended.stdout).expect(&complaint));
        assert_eq!(ended.status.code(), Some((!report.keys_with("fault").is_empty()).into()));
        assert!(report.checks().iter().all(|it| it["remedy"].is_null() == (it["status"] == "ok")));
        report
    }

    async fn in_folder(folder: &Path) -> Self {
        Self::of(&mut doctor(folder)).await
    }

    /// Also checks that nothing is left beside the configuration, or in the temporary folder.
    pub async fn on(config: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("claimdesk.toml"), config).unwrap();
        let report = Self::of(doctor(folder.path()).env("TMPDIR", folder.path())).await;
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        report
    }

    fn checks(&self) -> &[Value] {
        items(&self.0["checks"])
    }

    pub fn keys_with(&self, status: &str) -> Vec<&str> {
        let found = self.checks().iter().filter(|it| it["status"] == status);
        found.map(|it| text(&it["key"])).collect()
    }

    /// Gives the remedy of the check whose message holds `words`.
    #[track_caller]
    pub fn expect(&self, key: &str, status: &str, words: &str) -> &str {
        let fits = |it: &&Value| {
            it["key"] == key && it["status"] == status && text(&it["message"]).contains(words)
        };
        let found = self.checks().iter().find(fits);
        let found = found.unwrap_or_else(|| panic!("no {status} with {words:?} in {:#}", self.0));
        found["remedy"].as_str().unwrap_or_default()
    }

    #[track_caller]
    fn expect_no_fault(&self) {
        assert_eq!(self.keys_with("fault"), [""; 0], "{:#}", self.0);
    }
}

fn doctor(folder: &Path) -> Command {
    let mut doctor = Command::new(BINARY);
    doctor.args(["doctor", "--config", "claimdesk.toml"]).current_dir(folder);
    doctor
}
