//! A repository's files: on disk, in a running service, and as a plan would leave them.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::Value;

use super::programs::items;
use crate::support::app::{App, text};
use crate::support::project;

/// Each file's path and text.
pub type Files = BTreeMap<String, String>;

/// A folder of `tests/fixtures/repositories`.
pub fn fixture(name: &str) -> Files {
    let root = project("tests/fixtures/repositories").join(name);
    let entries = walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap);
    let files = entries.filter(|it| it.file_type().is_file()).map(|file| {
        let path = file.path().strip_prefix(&root).unwrap().to_str().unwrap();
        (path.to_owned(), fs::read_to_string(file.path()).unwrap())
    });
    files.collect()
}

pub fn write_all(root: &Path, files: &Files) {
    for (path, content) in files {
        let path = root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
}

pub fn pairs(files: &Files) -> Vec<(&str, &str)> {
    files.iter().map(|(path, content)| (path.as_str(), content.as_str())).collect()
}

/// Commits the files to `main`, and waits until the service has read them.
pub async fn holding(app: App, files: &Files) -> App {
    app.commit(&pairs(files)).await;
    app
}

/// The files once a plan's are committed.
pub fn after(plan: &Value, files: &Files) -> Files {
    let mut files = files.clone();
    for file in items(&plan["files"]) {
        assert_ne!(file["withheld"], true, "plan as somebody who may read everything");
        match text(&file["action"]) {
            "delete" => files.remove(text(&file["path"])),
            _ => files.insert(text(&file["path"]).into(), text(&file["content"]).into()),
        };
    }
    files
}

/// The resources that are in Git, as `kind namespace/name` in lower case, each with its `git`.
pub async fn inventory(app: &App) -> BTreeMap<String, Value> {
    let listed = app.get("admin", "/v1/resources?limit=500").await.expect(200);
    let in_git = items(&listed["items"]).iter().filter(|it| !it["git"].is_null());
    let named = in_git.map(|it| {
        let kind = text(&it["product"]).split('.').next().unwrap();
        (format!("{kind} {}/{}", text(&it["namespace"]), text(&it["name"])), it["git"].clone())
    });
    named.collect()
}
