//! Mistakes in `[repositories.NAME]`.

use std::process::Command;

use super::site::Kind;
use super::stage::Stage;
use crate::support::BINARY;

#[tokio::test(flavor = "multi_thread")]
async fn a_mistake_stops_the_start_and_names_its_key() {
    let stage = Stage::new(Kind::Github).await.unwrap();
    let junk = stage.file("junk", "junk");
    let key = stage.file("key", "-----BEGIN OPENSSH PRIVATE KEY-----");
    let front = stage.front.url.replace("http://", "");
    let over_ssh = format!("url = 'ssh://git@{front}/a/b.git'\napi_url = 'http://{front}'");
    let app = format!("app = {{ id = 'Iv1.abc', private_key.file = {junk} }}");
    let ssh = |key: &str, host_keys| {
        format!("ssh = {{ private_key.file = {key}, host_keys = {host_keys} }}")
    };
    let builtin = "forge = 'builtin'\nurl = false\ntoken = false\nwebhook_secret = false";
    for (settings, expected) in [
        ("url = false".to_owned(), ": url: the repository's clone address is needed"),
        (format!("url = 'http://me:hunter2@{front}/a/b.git'"), ": url: it holds credentials"),
        ("token = false".to_owned(), ": token: the forge's API needs one"),
        ("path = 'repo.git'".to_owned(), ": path: the forge github does not take it"),
        (
            "merge_method = 'fast_forward'".to_owned(),
            ": merge_method: the forge github can do only: merge, squash, rebase",
        ),
        (
            "forge = 'gitlab'\nmerge_method = 'rebase'".to_owned(),
            ": merge_method: the forge gitlab can do only: merge, squash",
        ),
        (
            format!("{builtin}\nmerge_method = 'squash'"),
            ": merge_method: the forge builtin can do only: merge",
        ),
        ("webhook_secret = 'hunter2'".to_owned(), ".webhook_secret: keep secrets out"),
        (
            "app = { id = 1, private_key = 'hunter2' }".to_owned(),
            ".app.private_key: keep secrets out",
        ),
        (app.clone(), ": token: give either this or app"),
        (format!("token = false\n{app}"), ": app.private_key: it is not an RSA private key"),
        (format!("forge = 'gitea'\n{app}"), ": app: the forge gitea does not take it"),
        (format!("ca_file = {junk}"), ": ca_file: "),
        (format!("proxy = 'socks5://me:hunter2@{front}'"), ": proxy: write http://HOST:PORT"),
        (over_ssh.clone(), ": ssh: an SSH address needs ssh.private_key and ssh.host_keys"),
        (ssh(&key, "[]"), ": ssh: it is of no use"),
        (format!("{over_ssh}\n{}", ssh(&key, "[]")), ": ssh.host_keys: at least one"),
        (format!("{over_ssh}\n{}", ssh(&key, "['junk']")), ": ssh.host_keys[0]: write"),
        (
            format!("{over_ssh}\n{}", ssh(&junk, "['junk']")),
            ": ssh.private_key: it is not a private key",
        ),
    ] {
        let folder = tempfile::TempDir::new().unwrap();
        let config = format!("listen = '127.0.0.1:0'\n{}", stage.config(&settings));
        std::fs::write(folder.path().join("c.toml"), config).unwrap();
        let mut serve = Command::new(BINARY);
        let ended =
            serve.args(["serve", "--config", "c.toml"]).current_dir(&folder).output().unwrap();
        let said = String::from_utf8_lossy(&ended.stderr);
        assert_eq!(ended.status.code(), Some(2), "{said}");
        assert!(said.contains(&format!("repositories.claims{expected}")), "{expected}\n{said}");
        assert!(!said.contains("hunter2"), "{said}");
    }
}
