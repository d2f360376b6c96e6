//! The commands that a newcomer is given work as they are written.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::support::app::{App, each};
use crate::support::{BINARY, on_path, project};

/// Runs a script where `dev` runs, as if both were in the checkout.
fn run(app: &App, script: &str) -> String {
    let mut shell = Command::new("bash");
    shell
        .args(["-euo", "pipefail", "-c", script])
        .current_dir(app.path(""))
        .env(
            "PATH",
            format!(
                "{}:{}",
                Path::new(BINARY).parent().unwrap().display(),
                env::var("PATH").unwrap()
            ),
        )
        .env("XDG_CONFIG_HOME", app.path("config"))
        .env("no_proxy", "127.0.0.1");
    let ended = shell.output().unwrap();
    let printed = String::from_utf8(ended.stdout).unwrap();
    assert!(ended.status.success(), "{printed}\n{}", String::from_utf8_lossy(&ended.stderr));
    printed
}

#[tokio::test]
async fn the_walk_through_with_the_client_takes_its_resources_to_ready() {
    walk_through("README.md", 2).await;
}

#[tokio::test]
async fn the_walk_through_with_curl_takes_its_resources_to_ready() {
    walk_through("docs/requests.md", 3).await;
}

async fn walk_through(page: &str, resources: usize) {
    let Some(()) = on_path(&["bash", "curl", "git", "jq"]) else { return };
    let page = fs::read_to_string(project(page)).unwrap();
    let section = page.split("\n## ").find(|it| it.starts_with("Walk-through")).unwrap();
    let blocks = section.split("```sh\n").skip(1).map(|it| it.split_once("```").unwrap().0);
    let script: String = blocks.collect();

    let app = App::dev();
    fs::create_dir(app.path("examples")).unwrap();
    fs::copy(project("examples/regional-cluster.yaml"), app.path("examples/regional-cluster.yaml"))
        .unwrap();
    let printed = run(&app, &script.replace("http://127.0.0.1:8080", &app.url));

    let requests = app.get("viewer", "/v1/requests").await.expect(200);
    assert_eq!(each(&requests["items"], "phase"), vec!["ready"; resources]);
    let on_main = app.repo().files("main");
    assert_eq!(on_main.len(), resources);
    for (path, manifest) in on_main {
        assert!(printed.contains(&manifest), "git show did not print {path}:\n{printed}");
    }
}

#[test]
fn the_curl_line_that_dev_prints_opens_a_pull_request() {
    let Some(()) = on_path(&["bash", "curl"]) else { return };
    let mut app = App::dev();
    let line = app.printed("curl");
    for _ in 0..2 {
        assert!(run(&app, &line).contains(r#""phase":"in_review""#));
    }
}
