//! A running `claimdesk`, and calls to it.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use reqwest::header::HeaderMap;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tempfile::{NamedTempFile, TempDir};

use super::repo::Repo;
use super::{BINARY, eventually};

pub struct App {
    /// Such as `http://127.0.0.1:41234`. It changes with each start.
    pub url: String,
    process: Child,
    output: BufReader<ChildStdout>,
    arguments: Vec<String>,
    variables: Vec<(String, String)>,
    most_files: Option<u64>,
    folder: TempDir,
    client: reqwest::Client,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Value,
}

impl App {
    pub fn dev() -> Self {
        Self::dev_with(&[])
    }

    pub fn dev_with(arguments: &[&str]) -> Self {
        Self::start(
            TempDir::new().unwrap(),
            &[&["dev", "--listen", "127.0.0.1:0"], arguments].concat(),
        )
    }

    /// `serve`, in a folder of its own, on a free port.
    pub fn serve(config: &str) -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(
            folder.path().join("claimdesk.toml"),
            format!("listen = '127.0.0.1:0'\n{config}"),
        )
        .unwrap();
        Self::start(folder, &["serve", "--config", "claimdesk.toml"])
    }

    fn start(folder: TempDir, arguments: &[&str]) -> Self {
        Self::start_with(folder, arguments, Vec::new())
    }

    pub fn start_with(
        folder: TempDir,
        arguments: &[&str],
        variables: Vec<(String, String)>,
    ) -> Self {
        Self::launch(folder, arguments, variables, None)
    }

    /// With a limit on its open files.
    pub fn start_limited(folder: TempDir, arguments: &[&str], most_files: u64) -> Self {
        Self::launch(folder, arguments, Vec::new(), Some(most_files))
    }

    fn launch(
        folder: TempDir,
        arguments: &[&str],
        variables: Vec<(String, String)>,
        most_files: Option<u64>,
    ) -> Self {
        let arguments: Vec<_> = arguments.iter().map(|it| (*it).to_owned()).collect();
        let (process, output, url) = spawn(folder.path(), &arguments, &variables, most_files);
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        Self { url, process, output, arguments, variables, most_files, folder, client }
    }

    /// Waits until it has loaded what it watches.
    pub async fn ready(self) -> Self {
        self.until("/readyz", |it| it == "ok\n").await;
        self
    }

    /// Ends it with no chance to tidy up.
    pub fn kill(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }

    /// Asks it to stop, as a supervisor does, and says whether it ended well.
    pub fn terminate(&mut self) -> bool {
        self.signal("TERM");
        self.process.wait().unwrap().success()
    }

    pub fn id(&self) -> u32 {
        self.process.id()
    }

    pub fn signal(&self, name: &str) {
        self.signaller()(name);
    }

    /// Signals the process that runs now, from wherever the test sees the right moment.
    pub fn signaller(&self) -> impl Fn(&str) + Send + use<> {
        let id = self.id();
        move |name| {
            let kill = format!("kill -{name} {id}");
            assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
            // A signal takes effect when each thread next runs, which on a busy machine is later.
            while name == "STOP" && !is_stopped(id) {
                std::thread::yield_now();
            }
        }
    }

    pub fn restart(&mut self) {
        self.kill();
        (self.process, self.output, self.url) =
            spawn(self.folder.path(), &self.arguments, &self.variables, self.most_files);
    }

    /// The next line that it has printed which holds `word`.
    pub fn printed(&mut self, word: &str) -> String {
        (&mut self.output).lines().map(Result::unwrap).find(|line| line.contains(word)).unwrap()
    }

    /// The folder that it runs in.
    pub fn path(&self, inside: &str) -> PathBuf {
        self.folder.path().join(inside)
    }

    /// The repository of `dev`.
    pub fn repo(&self) -> Repo {
        Repo::local(&self.path(".claimdesk/repo.git"))
    }

    pub fn call(&self, token: &str, method: Method, path: &str) -> RequestBuilder {
        let call = self.client.request(method, format!("{}{path}", self.url));
        if token.is_empty() { call } else { call.bearer_auth(token) }
    }

    pub async fn get(&self, token: &str, path: &str) -> Reply {
        Reply::to(self.call(token, Method::GET, path)).await
    }

    pub async fn post(&self, token: &str, path: &str, body: &Value) -> Reply {
        Reply::to(self.call(token, Method::POST, path).json(body)).await
    }

    pub async fn post_as(
        &self,
        content_type: &str,
        path: &str,
        body: impl Into<reqwest::Body>,
    ) -> Reply {
        Reply::to(
            self.call("developer", Method::POST, path)
                .header("content-type", content_type)
                .body(body),
        )
        .await
    }

    /// Submits as `developer`, and gives the record as it was stored.
    pub async fn submit(&self, body: &Value) -> Value {
        self.post("developer", "/v1/requests", body).await.expect(202)
    }

    /// Submits, and gives the record once its pull request is open.
    pub async fn open(&self, body: &Value) -> Value {
        self.until_phase(&self.submit(body).await, "in_review").await
    }

    pub async fn amend(&self, token: &str, request: &Value, body: &Value) -> Reply {
        let path = route(request, "?wait=pullRequest");
        Reply::to(self.call(token, Method::PATCH, &path).json(body)).await
    }

    /// Writes files to `main` by hand, and waits until the service has read them.
    pub async fn commit(&self, files: &[(&str, &str)]) {
        let repo = self.repo();
        repo.write("main", files);
        let tip = repo.tip("main").id().to_string();
        self.until("/v1/repositories", |it| it["items"][0]["commit"] == *tip).await;
    }

    /// A pull request of the built-in forge.
    pub fn pull(&self, request: &Value) -> Value {
        let file = format!(".claimdesk/repo.git/pulls/{}.json", request["pullRequest"]["number"]);
        serde_json::from_slice(&fs::read(self.path(&file)).unwrap()).unwrap()
    }

    pub async fn approve(&self, request: &Value) -> Value {
        let approval = json!({"digest": request["digest"]});
        self.post("admin", &route(request, "/approve"), &approval).await.expect(200)
    }

    /// Takes a request all the way to `ready`.
    pub async fn provision(&self, body: &Value) -> Value {
        self.until_phase(&self.approve(&self.submit(body).await).await, "ready").await
    }

    pub async fn read(&self, request: &Value) -> Value {
        self.get("admin", &route(request, "")).await.expect(200)
    }

    pub async fn until_phase(&self, request: &Value, phase: &str) -> Value {
        self.until(&route(request, ""), |it| it["phase"] == phase).await
    }

    pub async fn until_waiting(&self, request: &Value, kind: &str) -> Value {
        self.until(&route(request, ""), |it| it["waitingFor"]["kind"] == kind).await
    }

    /// Reads a route as `admin` until its body passes the test.
    pub async fn until(&self, path: &str, test: impl Fn(&Value) -> bool) -> Value {
        eventually(path, async || {
            let Reply { body, .. } = self.get("admin", path).await;
            if test(&body) { Ok(body) } else { Err(format!("{body:#}")) }
        })
        .await
    }
}

impl Drop for App {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            eprintln!(
                "claimdesk's log:\n{}",
                fs::read_to_string(self.path("log")).unwrap_or_default()
            );
        }
    }
}

fn spawn(
    folder: &Path,
    arguments: &[String],
    variables: &[(String, String)],
    most_files: Option<u64>,
) -> (Child, BufReader<ChildStdout>, String) {
    let log = File::options().create(true).append(true).open(folder.join("log")).unwrap();
    let mut command = Command::new(BINARY);
    if let Some(most) = most_files {
        command = Command::new("sh");
        command.args(["-c", &format!("ulimit -n {most} && exec \"$@\""), "sh", BINARY]);
    }
    let mut process = command
        .args(arguments)
        .envs(variables.iter().cloned())
        .current_dir(folder)
        .stdout(Stdio::piped())
        .stderr(log)
        .spawn()
        .unwrap();
    let mut output = BufReader::new(process.stdout.take().unwrap());
    let mut first_line = String::new();
    output.read_line(&mut first_line).unwrap();
    if let Ok(line) = serde_json::from_str::<Value>(&first_line) {
        first_line = text(&line["message"]).to_owned();
    }
    let Some(url) = first_line.trim().strip_prefix("Claimdesk is listening on ") else {
        process.wait().unwrap();
        panic!("claimdesk did not start: {}", fs::read_to_string(folder.join("log")).unwrap());
    };
    (process, output, url.to_owned())
}

impl Reply {
    pub async fn to(call: RequestBuilder) -> Self {
        let reply = call.send().await.unwrap();
        let (status, headers) = (reply.status().as_u16(), reply.headers().clone());
        let text = reply.text().await.unwrap();
        Self { status, headers, body: serde_json::from_str(&text).unwrap_or(Value::String(text)) }
    }

    #[track_caller]
    pub fn expect(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{:#}", self.body);
        self.body
    }

    /// Checks that it is this problem, and gives its body.
    #[track_caller]
    pub fn expect_problem(self, status: u16, code: &str) -> Value {
        let body = self.expect(status);
        assert_eq!((&body["status"], &body["code"]), (&json!(status), &json!(code)), "{body:#}");
        body
    }
}

/// A request's route, and what follows it.
pub fn route(request: &Value, rest: &str) -> String {
    format!("/v1/requests/{}{rest}", text(&request["id"]))
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no string"))
}

/// One field of each item.
#[track_caller]
pub fn each<'a>(items: &'a Value, field: &str) -> Vec<&'a str> {
    items.as_array().unwrap().iter().map(|item| text(&item[field])).collect()
}

/// The phases that a request has been through.
pub fn phases(request: &Value) -> Vec<&str> {
    let mut phases = each(&request["timeline"], "phase");
    phases.dedup();
    phases
}

/// A problem's or a plan's errors as `field code`, sorted.
pub fn faults(body: &Value) -> Vec<String> {
    let pairs = each(&body["errors"], "field").into_iter().zip(each(&body["errors"], "code"));
    let mut faults: Vec<_> = pairs.map(|(field, code)| format!("{field} {code}")).collect();
    faults.sort();
    faults
}

pub fn cache(namespace: &str, name: &str) -> Value {
    json!({"product": "valkeycache", "namespace": namespace, "name": name, "spec": {"region": "eu-west-1"}})
}

pub fn deletion(product: &str, namespace: &str, name: &str) -> Value {
    json!({"action": "delete", "product": product, "namespace": namespace, "name": name, "confirm": name})
}

pub fn cache_manifest(namespace: &str, name: &str) -> String {
    format!(
        "apiVersion: platform.example.com/v1alpha1\nkind: ValkeyCache\nmetadata:\n  name: {name}\n  \
         namespace: {namespace}\nspec:\n  region: eu-west-1\n"
    )
}

/// `body` with a JSON Merge Patch applied.
pub fn with(mut body: Value, patch: Value) -> Value {
    json_patch::merge(&mut body, &patch);
    body
}

/// Configures a static token that is its holder's id.
pub fn token(id: &str, group: &str) -> String {
    use sha2::Digest;
    let hash = hex::encode(sha2::Sha256::digest(id));
    format!("[[auth.tokens]]\nsha256 = '{hash}'\nid = '{id}'\ngroups = ['{group}']\n")
}

/// `developer` and `admin`, with the rights that they have in `dev`, in these namespaces.
pub fn usual_access(namespaces: &[&str]) -> String {
    let grant = |group, right| {
        format!(
            "[[grants]]\ngroups = ['{group}']\nrights = ['{right}']\nnamespaces = {namespaces:?}\n"
        )
    };
    [
        token("developer", "developers"),
        token("admin", "admins"),
        grant("developers", "request"),
        grant("admins", "admin"),
    ]
    .concat()
}

/// The sandbox and the built-in forge, where `App::repo` finds it.
pub const SIMULATED: &str =
    "[control_planes.sandbox]\nsandbox = true\n[repositories.repo]\nforge = 'builtin'\n";

/// The file, and a configuration that reads it. It has a key, so it comes before any table.
pub fn playbooks(yaml: &str) -> (NamedTempFile, String) {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, yaml).unwrap();
    let key = format!("playbooks = [{:?}]\n", file.path());
    (file, key)
}

pub fn playbooks_grant(namespace: &str) -> String {
    format!(
        "[[grants]]\ngroups = ['claimdesk:playbooks']\nrights = ['request']\nnamespaces = ['{namespace}']\n"
    )
}

fn is_stopped(process: u32) -> bool {
    let mut threads = std::fs::read_dir(format!("/proc/{process}/task")).unwrap();
    threads.all(|thread| {
        // One that has just ended has no status.
        let status = std::fs::read_to_string(thread.unwrap().path().join("status"));
        status.ok().is_none_or(|it| it.contains("State:\tT"))
    })
}
