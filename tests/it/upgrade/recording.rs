//! An installation from `tests/fixtures/released`, put back as if it had stopped a minute ago.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use jiff::{SignedDuration, Timestamp};
use regex::{Captures, Regex};
use serde_json::Value;
use sqlx::{AnyConnection, AssertSqlSafe, Connection};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::support::app::{App, text};
use crate::support::project;

const FIXTURES: &str = "tests/fixtures/released";

pub struct Recording {
    folder: PathBuf,
    /// The time of its last event.
    end: Timestamp,
    /// Added to every time in it, so that what is pruned or overdue does not depend on the date.
    shift: SignedDuration,
}

impl Recording {
    pub fn named(name: &str) -> Self {
        let folder = project(FIXTURES).join(name);
        let events = fs::read_to_string(folder.join("events.jsonl")).unwrap();
        let last: Value = serde_json::from_str(events.lines().last().unwrap()).unwrap();
        let end: Timestamp = text(&last["data"]["at"]).parse().unwrap();
        // By then the leases of the process that was killed have run out.
        let shift = SignedDuration::from_secs(end.duration_until(Timestamp::now()).as_secs() - 60);
        Self { folder, end, shift }
    }

    /// What the API said: `requests`, `audit` or `events`.
    pub fn replies(&self, name: &str) -> Vec<Value> {
        let lines = self.read(&self.folder.join(format!("{name}.jsonl")));
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Starts the present program on it, with an empty PostgreSQL database or else with SQLite.
    pub async fn start(&self, postgres: Option<String>) -> App {
        let home = TempDir::new().unwrap();
        let data = home.path().join(".claimdesk");
        self.copy(&project(FIXTURES).join("settings"), home.path());
        self.restore_repository(&data.join("repo.git"));

        let file = url::Url::from_file_path(data.join("claimdesk.db")).unwrap();
        let sqlite = format!("sqlite://{}?mode=rwc", file.path());
        self.restore_database(postgres.as_ref().unwrap_or(&sqlite)).await;

        let variables = postgres.map(|url| ("CLAIMDESK_DATABASE__URL".to_owned(), url));
        let arguments = ["serve", "--config", "claimdesk.toml"];
        App::start_with(home, &arguments, Vec::from_iter(variables)).ready().await
    }

    async fn restore_database(&self, url: &str) {
        sqlx::any::install_default_drivers();
        let mut database = AnyConnection::connect(url).await.unwrap();
        let dump = self.read(&self.folder.join("database.sql"));
        sqlx::raw_sql(AssertSqlSafe(dump)).execute(&mut database).await.unwrap();
        database.close().await.unwrap();
    }

    /// Commits keep their times, since the database knows them by their ids.
    fn restore_repository(&self, path: &Path) {
        git2::Repository::init_bare(path).unwrap().set_head("refs/heads/main").unwrap();
        let stream = File::open(self.folder.join("repo.fast-export")).unwrap();
        let mut import = Command::new("git");
        import.arg("--git-dir").arg(path).args(["fast-import", "--quiet"]).stdin(stream);
        assert!(import.status().unwrap().success());
        self.copy(&self.folder.join("pulls"), &path.join("pulls"));
    }

    fn copy(&self, from: &Path, to: &Path) {
        for entry in WalkDir::new(from).into_iter().map(Result::unwrap) {
            let copy = to.join(entry.path().strip_prefix(from).unwrap());
            if entry.file_type().is_dir() {
                fs::create_dir_all(copy).unwrap();
            } else {
                fs::write(copy, self.read(entry.path())).unwrap();
            }
        }
    }

    /// Shifts the times of the recording, be they in RFC 3339 or in milliseconds.
    fn read(&self, file: &Path) -> String {
        let times = r"(?<seconds>\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)|\b\d{13}\b";
        let times = Regex::new(&format!("(?-u){times}")).unwrap();
        let shifted = |found: &Captures| {
            if let Some(seconds) = found.name("seconds") {
                let time: Timestamp = format!("{}Z", seconds.as_str()).parse().unwrap();
                return (time + self.shift).strftime("%FT%T").to_string();
            }
            let time = Timestamp::from_millisecond(found[0].parse().unwrap()).unwrap();
            assert!(time.duration_until(self.end).as_hours() == 0, "{} is no time", &found[0]);
            (time + self.shift).as_millisecond().to_string()
        };
        times.replace_all(&fs::read_to_string(file).unwrap(), shifted).into_owned()
    }
}
