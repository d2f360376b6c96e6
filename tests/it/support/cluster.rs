//! The bed's API server, with an administrator's rights.

use axum::http::{Method, Request, header};
use kube::client::Body;
use kube::config::{KubeConfigOptions, Kubeconfig};
use serde_json::{Value, json};

use super::bed::Bed;
use super::eventually;

const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

#[derive(Clone)]
pub struct Cluster {
    client: kube::Client,
}

impl Cluster {
    pub async fn connect() -> Option<Self> {
        Some(Self::on(&Bed::shared()?).await)
    }

    pub async fn on(bed: &Bed) -> Self {
        let file = Kubeconfig::read_from(bed.get("BED_KUBECONFIG")).unwrap();
        let options = KubeConfigOptions::default();
        let config = kube::Config::from_custom_kubeconfig(file, &options).await.unwrap();
        let client = kube::Client::try_from(config).unwrap();
        Self { client }
    }

    pub fn client(&self) -> kube::Client {
        self.client.clone()
    }

    /// One call, giving the status and the JSON reply. `PATCH` is a server-side apply.
    pub async fn call(&self, method: Method, path: &str, body: Option<&Value>) -> (u16, Value) {
        let content_type = match method {
            Method::PATCH => "application/apply-patch+yaml",
            _ => "application/json",
        };
        let request = Request::builder()
            .method(method)
            .uri(path)
            .header(header::CONTENT_TYPE, content_type)
            .body(body.map_or_else(Body::empty, |body| body.to_string().into_bytes().into()));
        let reply = self.client.send(request.unwrap()).await.unwrap();
        let status = reply.status().as_u16();
        let bytes = reply.into_body().collect_bytes().await.unwrap();
        (status, serde_json::from_slice(&bytes).unwrap_or_default())
    }

    /// Creates or updates the object at `path`, which gives it its name. It must succeed.
    pub async fn apply(&self, path: &str, object: &Value) -> Value {
        let mut object = object.clone();
        object["metadata"]["name"] = path.trim_end_matches("/status").rsplit('/').next().into();
        let path = format!("{path}?fieldManager=test&force=true&fieldValidation=Strict");
        let (status, reply) = self.call(Method::PATCH, &path, Some(&object)).await;
        assert!(status < 300, "could not apply {path}: {reply}");
        reply
    }

    /// Installs a CRD and waits until its objects are served.
    pub async fn install(&self, crd: &Value) {
        let name = crd["metadata"]["name"].as_str().unwrap();
        self.apply(&format!("{CRDS}/{name}"), crd).await;
        self.until_established(name).await;
    }

    pub async fn until_established(&self, name: &str) {
        let path = format!("{CRDS}/{name}");
        eventually(&format!("{name} to be established"), async || {
            let (_, live) = self.call(Method::GET, &path, None).await;
            let mut conditions = live["status"]["conditions"].as_array().into_iter().flatten();
            conditions
                .any(|it| it["type"] == "Established" && it["status"] == "True")
                .then_some(())
                .ok_or_else(|| live["status"].to_string())
        })
        .await;
    }

    /// A namespace that no other test uses.
    pub async fn fresh_namespace(&self) -> String {
        let name = format!("test-{}", &uuid::Uuid::new_v4().simple().to_string()[..12]);
        self.ensure_namespace(&name).await;
        name
    }

    pub async fn ensure_namespace(&self, name: &str) {
        let namespace =
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}});
        self.apply(&format!("/api/v1/namespaces/{name}"), &namespace).await;
    }
}
