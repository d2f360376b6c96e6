//! Starting, and refusing to.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::BINARY;
use crate::support::app::{App, SIMULATED, cache, usual_access};

#[track_caller]
fn refusal(folder: &Path, arguments: &[&str]) -> String {
    let ended = Command::new(BINARY).args(arguments).current_dir(folder).output().unwrap();
    assert_eq!(ended.status.code(), Some(2));
    String::from_utf8(ended.stderr).unwrap()
}

#[test]
fn serve_says_what_is_wrong_with_its_configuration() {
    let folder = tempfile::tempdir().unwrap();
    let usable = format!("listen = '127.0.0.1:0'\n{SIMULATED}{}", usual_access(&["*"]));
    let gitea = "forge = 'gitea'\nurl = 'http://127.0.0.1/a/b.git'\ntoken = { file = 'absent' }";
    for (config, expected) in [
        (SIMULATED.to_owned(), "there is no way to sign in"),
        (
            format!("{SIMULATED}[[auth.tokens]]\nid = 'a'\nsha256 = 'a-token'"),
            "auth.tokens[0].sha256 must be 64 hex digits",
        ),
        (
            format!("{usable}[[auth.oidc]]\nissuer = 'http://example.invalid'\naudience = 'a'"),
            "must use https",
        ),
        (
            usable.replace("forge = 'builtin'", gitea),
            "repositories.repo: token: cannot read absent",
        ),
        (usable.replace("sandbox = true", "kubeconfig = 'absent'"), "control_planes.sandbox"),
        (
            usable.replace("sandbox = true", "sandbox = true\ncatalog = 'absent'"),
            "control_planes.sandbox: catalog",
        ),
    ] {
        fs::write(folder.path().join("claimdesk.toml"), config).unwrap();
        let said = refusal(folder.path(), &["serve", "--config", "claimdesk.toml"]);
        assert!(said.contains(expected), "{said}");
    }
}

#[test]
fn dev_stays_on_loopback_and_has_its_data_folder_to_itself() {
    let app = App::dev();
    assert!(refusal(&app.path(""), &["dev", "--listen", "0.0.0.0:0"]).contains("loopback only"));
    assert!(
        refusal(&app.path(""), &["dev", "--listen", "127.0.0.1:0"])
            .contains("another Claimdesk is using")
    );
}

#[tokio::test]
async fn the_data_folder_may_have_any_name_and_lose_its_clone() {
    let data = "my data #1 ?%41: é";
    let mut app = App::dev_with(&["--data", data]);
    let request = app.open(&cache("payments", "cart")).await;
    app.kill();
    fs::remove_dir_all(app.path(data).join("clones")).unwrap();
    app.restart();
    app.until_phase(&app.approve(&request).await, "ready").await;
    assert!(app.path(data).join("claimdesk.db").is_file());
    for probe in ["/healthz", "/readyz"] {
        app.get("", probe).await.expect(200);
    }
}

#[tokio::test]
async fn locks_that_a_kill_left_in_git_do_not_stop_a_merge() {
    let mut app = App::dev();
    let request = app.open(&cache("payments", "cart")).await;
    app.kill();
    for lock in
        ["repo.git/refs/heads/main.lock", "clones/repo/main.git/refs/remotes/origin/base.lock"]
    {
        fs::write(app.path(".claimdesk").join(lock), "").unwrap();
    }
    app.restart();
    app.until_phase(&app.approve(&request).await, "ready").await;
}
