//! `crossplane internal render` and the real functions, to hold previews against.
//!
//! `docs/development.md` says how to run the tests that need them.

#[path = "../../../src/functions/structs.rs"]
mod structs;

use std::fs::{self, File};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use prost::Message;
use prost_types::Struct;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::app::{text, with};
use crate::support::{BINARY, eventually};

const FUNCTIONS: [&str; 4] = [
    "function-go-templating",
    "function-patch-and-transform",
    "function-environment-configs",
    "function-auto-ready",
];
const FIRST_PORT: u16 = 9450;
const PART: &str = "crossplane.io/composition-resource-name";

#[derive(Message)]
struct RenderRequest {
    #[prost(message, optional, tag = "2")]
    composite: Option<CompositeInput>,
}

#[derive(Message)]
struct CompositeInput {
    #[prost(message, optional, tag = "1")]
    composite: Option<Struct>,
    #[prost(message, optional, tag = "2")]
    composition: Option<Struct>,
    #[prost(message, repeated, tag = "3")]
    functions: Vec<FunctionInput>,
    #[prost(message, repeated, tag = "4")]
    observed: Vec<Struct>,
    #[prost(message, repeated, tag = "5")]
    required: Vec<Struct>,
    #[prost(message, repeated, tag = "6")]
    secrets: Vec<Struct>,
    #[prost(message, optional, tag = "8")]
    definition: Option<Struct>,
}

#[derive(Message)]
struct FunctionInput {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(string, tag = "2")]
    address: String,
}

#[derive(Message)]
struct RenderResponse {
    #[prost(message, optional, tag = "2")]
    composite: Option<CompositeOutput>,
}

#[derive(Message)]
struct CompositeOutput {
    #[prost(message, repeated, tag = "2")]
    composed: Vec<Struct>,
}

/// The functions from PATH, with no TLS.
pub struct RealFunctions(Vec<Child>);

impl RealFunctions {
    pub async fn start() -> Self {
        // They serve their metrics on every interface.
        let routes = fs::read_to_string("/proc/net/route").unwrap();
        assert_eq!(
            routes.lines().count(),
            1,
            "run this under `unshare -n`: see docs/development.md"
        );
        let start = |(name, address)| {
            let mut command = Command::new(name);
            command.args(["--insecure", &format!("--address={address}")]).stderr(Stdio::null());
            command.spawn().unwrap_or_else(|why| panic!("{name}: {why}"))
        };
        let functions = Self(addresses().map(start).collect());
        for (name, address) in addresses() {
            eventually(name, async || TcpStream::connect(&address).map_err(|why| why.to_string()))
                .await;
        }
        functions
    }

    /// `claimdesk`, with these functions.
    pub fn command(&self, subcommand: &str) -> Command {
        let mut command = Command::new(BINARY);
        command
            .arg(subcommand)
            .args(addresses().map(|(name, address)| format!("--function={name}={address}")));
        command
    }
}

impl Drop for RealFunctions {
    fn drop(&mut self) {
        for process in &mut self.0 {
            process.kill().unwrap();
            process.wait().unwrap();
        }
    }
}

fn addresses() -> impl Iterator<Item = (&'static str, String)> {
    FUNCTIONS.into_iter().zip(FIRST_PORT..).map(|(name, port)| (name, format!("127.0.0.1:{port}")))
}

/// One render.
#[derive(Clone)]
pub struct Scene {
    pub definition: Value,
    pub composition: Value,
    /// With its defaults and a uid.
    pub composite: Value,
    /// Each with its name in the Composition.
    pub parts: Vec<Value>,
    pub required: Vec<Value>,
}

impl Scene {
    /// For `preview`: `catalog/`, `observed.json` and `manifest.json`.
    pub fn files(&self) -> TempDir {
        let folder = TempDir::new().unwrap();
        let reference = |it: &Value| json!({"apiVersion": it["apiVersion"], "kind": it["kind"], "name": it["metadata"]["name"], "namespace": it["metadata"]["namespace"]});
        let mut machinery =
            json!({"resourceRefs": Value::from_iter(self.parts.iter().map(reference))});
        if self.definition["spec"]["scope"].as_str().is_some_and(|it| it != "LegacyCluster") {
            machinery = json!({"crossplane": machinery});
        }
        let live = with(self.composite.clone(), json!({"spec": machinery}));
        let list = |items: Vec<&Value>| {
            json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string()
        };
        fs::create_dir(folder.path().join("catalog")).unwrap();
        for (file, content) in [
            ("catalog/definition.json", self.definition.to_string()),
            ("catalog/composition.json", self.composition.to_string()),
            (
                "observed.json",
                list([&live].into_iter().chain(&self.parts).chain(&self.required).collect()),
            ),
            ("manifest.json", self.composite.to_string()),
        ] {
            fs::write(folder.path().join(file), content).unwrap();
        }
        folder
    }

    pub fn ours(&self, functions: &RealFunctions) -> Result<Vec<Value>, String> {
        let (folder, mut command) = (self.files(), functions.command("preview"));
        command.args([
            "--catalog=catalog",
            "--observed=observed.json",
            "--desired",
            "manifest.json",
        ]);
        let printed: Value =
            serde_json::from_slice(&output(command.current_dir(&folder))?).unwrap();
        Ok(in_order(printed["items"].as_array().unwrap().clone()))
    }

    /// The command that renders it. Its input is ready, so that only the render takes time.
    pub fn render(&self) -> Command {
        let structs = |objects: &[Value]| objects.iter().filter_map(structs::to_struct).collect();
        let input = CompositeInput {
            composite: structs::to_struct(&self.composite),
            composition: structs::to_struct(&self.composition),
            definition: structs::to_struct(&self.definition),
            functions: addresses()
                .map(|(name, address)| FunctionInput { name: name.to_owned(), address })
                .collect(),
            observed: structs(&self.parts),
            required: structs(&self.required),
            secrets: structs(&Vec::from_iter(self.parts.iter().filter_map(connection_secret))),
        };
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, RenderRequest { composite: Some(input) }.encode_to_vec()).unwrap();
        let mut command = Command::new("crossplane");
        command.args(["internal", "render"]).stdin(File::open(&file).unwrap());
        command
    }

    pub fn theirs(&self) -> Result<Vec<Value>, String> {
        let response = RenderResponse::decode(&output(&mut self.render())?[..]).unwrap();
        Ok(in_order(
            response.composite.unwrap().composed.into_iter().map(structs::from_struct).collect(),
        ))
    }

    /// Gives how many parts were compared. Both get the same in the place of Secrets.
    pub fn assert_agreement(&self, functions: &RealFunctions) -> usize {
        let name = &self.composition["metadata"]["name"];
        let ours = self.ours(functions).unwrap_or_else(|why| panic!("{name}: {why}"));
        let mut scene = self.clone();
        for secret in scene.parts.iter_mut().filter(|it| it["kind"] == "Secret") {
            let own = ours.iter().find(|it| {
                it["metadata"]["annotations"][PART] == secret["metadata"]["annotations"][PART]
            });
            secret["data"] = own.unwrap()["data"].clone();
        }
        let mut theirs = scene.theirs().unwrap_or_else(|why| panic!("{name}: {why}"));
        theirs.iter_mut().for_each(hide_secret_data);
        for (ours, theirs) in ours.iter().zip(&theirs) {
            assert!(ours == theirs, "{name}: {:#}", json!(json_patch::diff(theirs, ours)));
        }
        assert_eq!(ours.len(), theirs.len(), "{name}");
        ours.len()
    }
}

pub fn output(command: &mut Command) -> Result<Vec<u8>, String> {
    let ran = command.output().unwrap_or_else(|why| panic!("{command:?}: {why}"));
    if ran.status.success() {
        Ok(ran.stdout)
    } else {
        Err(String::from_utf8_lossy(&ran.stderr).into_owned())
    }
}

fn in_order(mut parts: Vec<Value>) -> Vec<Value> {
    parts.sort_by_key(|it| text(&it["metadata"]["annotations"][PART]).to_owned());
    parts
}

/// With the keys that the starter products read.
fn connection_secret(part: &Value) -> Option<Value> {
    let name = part["spec"]["writeConnectionSecretToRef"]
        .get("name")
        .filter(|_| part["status"].is_object())?;
    let keys = ["certificate", "certificate_signing_request", "kubeconfig"];
    let data: Value =
        keys.into_iter().map(|key| (key, BASE64_STANDARD.encode("secret-stand-in"))).collect();
    Some(
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name, "namespace": part["metadata"]["namespace"]}, "data": data}),
    )
}

fn hide_secret_data(part: &mut Value) {
    for at in ["", "/spec/forProvider/manifest"] {
        let Some(secret) = part.pointer_mut(at).filter(|it| it["kind"] == "Secret") else {
            continue;
        };
        for key in ["data", "stringData"] {
            let values = secret.get_mut(key).and_then(Value::as_object_mut).into_iter().flatten();
            values.for_each(|(_, it)| *it = json!("…"));
        }
    }
}
