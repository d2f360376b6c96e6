//! Asks the real API server.

use axum::http::Method;
use serde_json::{Value, json};

use super::{items, text};
use crate::support::cluster::Cluster;
use crate::support::eventually;

const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
const APPLY: &str = "fieldManager=test&force=true&fieldValidation=Strict";
/// Ends the name of a version that has the fields of another and none of its restrictions.
const LAX: &str = "lax";

/// The `Status` that the server refused with.
pub type Refusal = Value;

/// One installed CRD.
pub struct Server<'a> {
    cluster: &'a Cluster,
    crd: &'a Value,
    namespace: Option<&'a str>,
}

pub async fn refusal_of_crd(cluster: &Cluster, crd: &Value) -> Option<Refusal> {
    ask(cluster, Method::POST, &format!("{CRDS}?dryRun=All"), crd).await
}

impl<'a> Server<'a> {
    pub async fn install(cluster: &'a Cluster, crd: &'a Value, namespace: &'a str) -> Self {
        let mut with_lax_twins = crd.clone();
        let versions = with_lax_twins["spec"]["versions"].as_array_mut().unwrap();
        for mut twin in versions.clone().into_iter().filter(|it| it["served"] == true) {
            twin["name"] = json!(format!("{}{LAX}", text(&twin["name"])));
            twin["storage"] = json!(false);
            relax(&mut twin["schema"]["openAPIV3Schema"]);
            versions.push(twin);
        }
        cluster.install(&with_lax_twins).await;
        Self {
            cluster,
            crd,
            namespace: (crd["spec"]["scope"] == "Namespaced").then_some(namespace),
        }
    }

    pub async fn uninstall(self) {
        let path = format!("{CRDS}/{}", text(&self.crd["metadata"]["name"]));
        assert_eq!(self.cluster.call(Method::DELETE, &path, None).await.0, 200);
    }

    /// Gives the object a name, and the test's namespace if it needs one.
    pub fn place(&self, object: &mut Value, name: &str) {
        object["metadata"]["name"] = json!(name);
        match self.namespace {
            Some(namespace) => object["metadata"]["namespace"] = json!(namespace),
            None => drop(object["metadata"].as_object_mut().unwrap().remove("namespace")),
        }
    }

    /// Stores the old side of an update, valid or not, as if the schema had been tightened since.
    pub async fn store(&self, object: &Value) -> bool {
        let mut object = object.clone();
        object["apiVersion"] = json!(format!("{}{LAX}", text(&object["apiVersion"])));
        let path = format!("{}?{APPLY}", self.path_of(&object));
        ask(self.cluster, Method::PATCH, &path, &object).await.is_none()
    }

    /// A dry run of what a GitOps tool does.
    pub async fn refusal_of(&self, object: &Value) -> Option<Refusal> {
        let path = format!("{}?{APPLY}&dryRun=All", self.path_of(object));
        ask(self.cluster, Method::PATCH, &path, object).await
    }

    /// Whether a strict `create` finds unknown fields, which an apply at times drops in silence.
    pub async fn finds_unknown_fields(&self, object: &Value) -> bool {
        let path = format!("{}?fieldValidation=Strict&dryRun=All", self.collection_of(object));
        let (_, reply) = self.cluster.call(Method::POST, &path, Some(object)).await;
        text(&reply["message"]).contains("strict decoding error: unknown field")
    }

    fn collection_of(&self, object: &Value) -> String {
        let scope = self.namespace.map(|it| format!("/namespaces/{it}")).unwrap_or_default();
        let plural = text(&self.crd["spec"]["names"]["plural"]);
        format!("/apis/{}{scope}/{plural}", text(&object["apiVersion"]))
    }

    fn path_of(&self, object: &Value) -> String {
        format!("{}/{}", self.collection_of(object), text(&object["metadata"]["name"]))
    }
}

/// Asks again while the answer is about the server, not about the object.
async fn ask(cluster: &Cluster, method: Method, path: &str, object: &Value) -> Option<Refusal> {
    eventually(&format!("a verdict on {path}"), async || {
        let (status, reply) = cluster.call(method.clone(), path, Some(object)).await;
        match status {
            200 | 201 => Ok(None),
            400 | 422 => Ok(Some(reply)),
            // How an apply refuses an unknown field or a wrong type.
            500 if reply["reason"].is_null() => Ok(Some(reply)),
            _ => Err(format!("{reply} for {object}")),
        }
    })
    .await
}

fn relax(schema: &mut Value) {
    let is_list_map = schema["x-kubernetes-list-type"] == "map";
    let keys = items(&schema["x-kubernetes-list-map-keys"]).to_vec();
    let Some(keywords) = schema.as_object_mut() else { return };
    let kept = ["type", "properties", "items", "additionalProperties", "default", "nullable"];
    keywords.retain(|keyword, _| {
        kept.contains(&&**keyword) || keyword.starts_with("x-") && !keyword.ends_with("validations")
    });
    for (keyword, value) in keywords {
        match (&**keyword, value) {
            ("properties", Value::Object(properties)) => properties.values_mut().for_each(relax),
            ("items" | "additionalProperties", child) => relax(child),
            _ => {}
        }
    }
    if is_list_map {
        let needed = keys
            .into_iter()
            .filter(|key| schema["items"]["properties"][text(key)]["default"].is_null());
        schema["items"]["required"] = needed.collect();
    }
}
