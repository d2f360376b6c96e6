//! `docker-compose.yml`. Its commands, scripts and configuration run as processes, on a Gitea of the
//! test's own and the bed's PostgreSQL. The test stands in for the images, volumes and network.

use std::fs::{self, File};
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::doctor::Report;
use super::{items, run};
use crate::support::app::{App, Reply, cache, text};
use crate::support::database::new_postgres;
use crate::support::{BINARY, eventually, needs, on_path, project};

const NOBODY: u32 = 65534;

struct Stack {
    services: Value,
    root: TempDir,
    port: u16,
    path: String,
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

fn compose_file() -> Option<Value> {
    on_path(&["docker-compose"])?;
    let mut compose = Command::new("docker-compose");
    let file = run(compose.args(["config", "--format", "json"]).current_dir(project("")));
    Some(serde_json::from_str(&file.unwrap()).unwrap())
}

impl Stack {
    fn new() -> Option<Self> {
        let stack = Self {
            services: compose_file()?["services"].take(),
            root: TempDir::new().unwrap(),
            port: TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port(),
            path: format!("{}:{}", std::env::var("PATH").unwrap(), needs::bed("BED_BIN")?),
        };
        for folder in ["compose", "token"] {
            fs::create_dir(stack.root.path().join(folder)).unwrap();
        }
        for file in fs::read_dir(project("deploy/compose")).unwrap().map(Result::unwrap) {
            let content = stack.localised(&fs::read_to_string(file.path()).unwrap());
            fs::write(stack.root.path().join("compose").join(file.file_name()), content).unwrap();
        }
        Some(stack)
    }

    fn localised(&self, words: &str) -> String {
        let root = self.root.path().display();
        (words.replace("/compose/", &format!("{root}/compose/")))
            .replace("/run/token/", &format!("{root}/token/"))
            .replace("/platform/", &project("platform/").display().to_string())
            .replace("gitea:3000", &format!("127.0.0.1:{}", self.port))
            .replace("127.0.0.1:3000", &format!("127.0.0.1:{}", self.port))
    }

    fn words(&self, list: &Value) -> Vec<String> {
        let words = items(list).iter().map(text).filter(|it| *it != "CMD");
        words.map(|it| self.localised(it)).collect()
    }

    fn command(&self, list: &Value) -> Command {
        let words = self.words(list);
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).env_clear().env("PATH", &self.path).current_dir(&self.root);
        command
    }

    /// Its image writes the variables into `app.ini`, and runs it as a user other than root.
    async fn start_gitea(&self) -> Running {
        let (service, root) = (&self.services["gitea"], self.root.path());
        let mut settings = format!(
            "WORK_PATH = {}\n[server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = {}\n",
            root.display(),
            self.port
        );
        for (name, value) in service["environment"].as_object().unwrap() {
            let (section, key) = name["GITEA__".len()..].split_once("__").unwrap();
            settings += &format!("[{}]\n{key} = {}\n", section.replace("_0X2E_", "."), text(value));
        }
        let (ini, log) = (root.join("app.ini"), root.join("gitea.log"));
        fs::write(&ini, settings).unwrap();

        let mut gitea = self.command(&service["command"]);
        let are_we_root = root.join("compose").metadata().unwrap().uid() == 0;
        if are_we_root {
            for path in [root, &ini] {
                chown(path, Some(NOBODY), Some(NOBODY)).unwrap();
            }
            gitea.uid(NOBODY).gid(NOBODY);
        }
        let output = File::create(&log).unwrap();
        gitea.env("GITEA_APP_INI", ini).env("HOME", root).env("TMPDIR", root);
        let mut gitea =
            Running(gitea.stdout(output.try_clone().unwrap()).stderr(output).spawn().unwrap());
        eventually("Gitea", async || {
            assert_eq!(gitea.0.try_wait().unwrap(), None, "{}", fs::read_to_string(&log).unwrap());
            run(&mut self.command(&service["healthcheck"]["test"]))
        })
        .await;
        gitea
    }

    /// Gives the token that it leaves.
    fn set_up(&self) -> String {
        run(&mut self.command(&self.services["set-up"]["entrypoint"])).unwrap();
        fs::read_to_string(self.root.path().join("token/gitea")).unwrap()
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn it_sets_itself_up_and_takes_a_request_to_ready() {
    let Some(stack) = Stack::new() else { return };
    let gitea = stack.start_gitea().await;
    let lost = stack.set_up();
    // As after `docker compose stop` and `up`, and then with the token's volume gone.
    drop(gitea);
    let _gitea = stack.start_gitea().await;
    assert_eq!(stack.set_up(), lost);
    fs::remove_file(stack.root.path().join("token/gitea")).unwrap();
    assert_ne!(stack.set_up(), lost);

    let service = &stack.services["claimdesk"];
    assert!(service["environment"]["DATABASE_URL"].is_string());
    let database = new_postgres(&format!("compose-{}", uuid::Uuid::new_v4())).await.unwrap();
    let variables = vec![
        ("DATABASE_URL".to_owned(), database),
        ("CLAIMDESK_LISTEN".to_owned(), "127.0.0.1:0".to_owned()),
    ];
    let arguments = stack.words(&service["command"]);
    let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
    let app = App::start_with(TempDir::new().unwrap(), &arguments, variables.clone()).ready().await;
    let request = app.provision(&cache("payments", "cart")).await;
    assert_eq!(request["pullRequest"]["url"], "http://localhost:3000/reviewer/claims/pulls/1");

    // The review of `reviewer` is known not to be the requester's, and so passes the status.
    app.open(&cache("payments", "orders")).await;
    let pull = stack.localised("http://gitea:3000/api/v1/repos/reviewer/claims/pulls/2");
    for (action, body) in
        [("reviews", json!({"event": "APPROVED"})), ("merge", json!({"Do": "merge"}))]
    {
        eventually(action, async || {
            let call = reqwest::Client::builder()
                .no_proxy()
                .build()
                .unwrap()
                .post(format!("{pull}/{action}"));
            let reply = Reply::to(call.basic_auth("reviewer", Some("reviewer")).json(&body)).await;
            if reply.status == 200 { Ok(()) } else { Err(reply.body.to_string()) }
        })
        .await;
    }

    let report =
        Report::of(Command::new(BINARY).arg("doctor").args(&arguments[1..]).envs(variables)).await;
    assert_eq!([report.keys_with("fault"), report.keys_with("warning")], [[""; 0]; 2]);
}

#[test]
fn its_known_passwords_stay_on_loopback_and_each_service_has_the_files_that_it_names() {
    let Some(file) = compose_file() else { return };
    let config = fs::read_to_string(project("deploy/compose/claimdesk.toml")).unwrap();
    let paths = regex::Regex::new(r#""(/[^"]+)""#).unwrap();
    for (name, service) in file["services"].as_object().unwrap() {
        assert!(items(&service["ports"]).iter().all(|it| it["host_ip"] == "127.0.0.1"), "{name}");
        let read = if name == "claimdesk" { config.as_str() } else { "" };
        let named = format!("{} {} {read}", service["command"], service["entrypoint"]);
        for (_, [path]) in paths.captures_iter(&named).map(|it| it.extract()) {
            let mut mounts = items(&service["volumes"]).iter();
            let is_there =
                mounts.any(|mount| match Path::new(path).strip_prefix(text(&mount["target"])) {
                    Ok(rest) => {
                        mount["type"] == "volume"
                            || Path::new(text(&mount["source"])).join(rest).is_file()
                    }
                    Err(_) => false,
                });
            assert!(is_there, "{name} lacks {path}");
        }
    }
}
