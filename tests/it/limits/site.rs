//! A service under a cap, and the bystander who has to get on.

use std::fs;
use std::time::Duration;

use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit, setrlimit};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio_util::task::AbortOnDropHandle;

use crate::support::app::{App, token, usual_access};

const MOST_FILES: u64 = 1024;
const MOST_MEMORY: u64 = 512_000_000;
/// Stacks and the allocator's reserve count as data though they are not resident, so this is
/// wider. It stops a run that is out of bounds before that takes the machine with it.
const MOST_DATA: u64 = 3 << 30;

/// Callers beside `developer`, who is the bystander, and `admin`.
pub const OTHERS: [&str; 4] = ["heavy", "second", "third", "fourth"];

const XRD: &str = "\
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: blobs.test.example.com}
spec:
  group: test.example.com
  scope: Namespaced
  names: {kind: Blob, plural: blobs}
  versions:
  - name: v1
    served: true
    referenceable: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              data: {type: object, x-kubernetes-preserve-unknown-fields: true}
              texts:
                type: array
                items: {type: object, x-kubernetes-preserve-unknown-fields: true}
              pools:
                type: array
                items:
                  type: object
                  properties:
                    zones: {type: array, items: {type: integer}, default: ZONES}
              pairs:
                type: array
                items:
                  type: array
                  items: {type: integer}
                  x-kubernetes-validations:
                  - rule: self.all(a, self.all(b, self.all(c, a + b + c >= 0)))
";

pub struct Site {
    pub app: App,
    _catalog: TempDir,
}

impl Site {
    pub async fn start() -> Self {
        Self::with("").await
    }

    /// `config` may begin with keys, and end with tables.
    pub async fn with(config: &str) -> Self {
        // The test's own end of each connection is a file too.
        let maximum = getrlimit(Resource::Nofile).maximum;
        setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum }).unwrap();

        let catalog = TempDir::new().unwrap();
        let zones = json!(vec![0; 200]).to_string();
        fs::write(catalog.path().join("xrd.yaml"), XRD.replace("ZONES", &zones)).unwrap();
        let folder = TempDir::new().unwrap();
        let config = format!(
            "listen = '127.0.0.1:0'\n{config}\n[control_planes.sandbox]\nsandbox = true\n\
             catalog = {:?}\n[repositories.repo]\nforge = 'builtin'\n{}{}",
            catalog.path(),
            usual_access(&["*"]),
            OTHERS.map(|id| token(id, "developers")).concat(),
        );
        fs::write(folder.path().join("claimdesk.toml"), config).unwrap();
        let app = App::start_limited(folder, &["serve", "--config", "claimdesk.toml"], MOST_FILES);
        let data = Rlimit { current: Some(MOST_DATA), maximum: Some(MOST_DATA) };
        prlimit(Pid::from_raw(app.id() as i32), Resource::Data, data).unwrap();
        Self { app: app.ready().await, _catalog: catalog }
    }

    /// Runs `load` while the bystander plans again and again, and once more after it.
    pub async fn outlast<T>(&self, load: impl Future<Output = T>) -> T {
        // In a task of its own, since a load that blocks would leave it with half a header sent.
        let url = self.app.url.clone();
        let bystander = AbortOnDropHandle::new(tokio::spawn(async move {
            loop {
                serves_others(&url).await;
                // Stays within the bystander's own rate.
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }));
        let outcome = tokio::select! {
            outcome = load => outcome,
            failure = bystander => panic!("the bystander was not served: {failure:?}"),
        };
        serves_others(&self.app.url).await;
        let peak = self.memory("VmHWM");
        println!("peak memory: {} MB", peak / 1_000_000);
        assert!(peak < MOST_MEMORY, "{peak} bytes were resident");
        outcome
    }

    /// A figure of `/proc/PID/status`, in bytes.
    pub fn memory(&self, figure: &str) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.app.id())).unwrap();
        let line = status.lines().find(|it| it.starts_with(figure)).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap() * 1024
    }

    /// In clock ticks.
    pub fn cpu_time(&self) -> u64 {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.app.id())).unwrap();
        let figures = stat.rsplit_once(')').unwrap().1.split_whitespace();
        figures.skip(11).take(2).map(|it| it.parse::<u64>().unwrap()).sum()
    }

    /// A connection on which these bytes have been sent.
    pub async fn send(&self, bytes: impl AsRef<[u8]>) -> TcpStream {
        let address = self.app.url.trim_start_matches("http://");
        let mut stream = TcpStream::connect(address).await.unwrap();
        stream.write_all(bytes.as_ref()).await.unwrap();
        stream
    }

    /// Commits a Blob by hand.
    pub async fn commit(&self, name: &str, spec: Value) {
        let manifest = json!({"apiVersion": "test.example.com/v1", "kind": "Blob",
            "metadata": {"name": name, "namespace": "payments"}, "spec": spec});
        self.app.commit(&[(&format!("claims/{name}.json"), &manifest.to_string())]).await;
    }
}

/// On a new connection, since one from before would prove less.
async fn serves_others(url: &str) {
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let plan = client.post(format!("{url}/v1/plans")).bearer_auth("developer");
    let plan = plan.json(&blob("bystander", json!({}))).timeout(Duration::from_secs(60));
    let plan: Value = plan.send().await.unwrap().json().await.unwrap();
    assert_eq!(plan["valid"], true, "{plan:#}");
    let alive = client.get(format!("{url}/healthz")).send().await.unwrap();
    assert_eq!(alive.status(), 200);
}

pub fn blob(name: &str, spec: Value) -> Value {
    json!({"product": "blob", "namespace": "payments", "name": name, "spec": spec})
}

/// The header of a POST. An empty token is none.
pub fn post(token: &str, path: &str, length: usize) -> String {
    let token =
        if token.is_empty() { String::new() } else { format!("Authorization: Bearer {token}\r\n") };
    format!("POST {path} HTTP/1.1\r\nHost: test\r\n{token}Content-Length: {length}\r\n\r\n")
}

/// None if the connection is closed without a reply.
pub async fn status(stream: &mut TcpStream) -> Option<u16> {
    let (mut line, mut reader) = (String::new(), BufReader::with_capacity(64, stream));
    let read = tokio::time::timeout(Duration::from_secs(100), reader.read_line(&mut line));
    read.await.expect("the connection is neither answered nor closed").ok()?;
    line.split(' ').nth(1)?.parse().ok()
}
