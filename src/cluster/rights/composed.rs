//! The kinds that Compositions will make, before any resource has them as parts.
//!
//! A function may compose anything, so this is a guess from their text: the managed resources and
//! composites whose API group and kind a Composition both names.

use std::collections::HashSet;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::APIResource;
use kube::api::{Api, ApiResource, DynamicObject, GroupVersionKind, ListParams};

use crate::cluster::Kind;

pub async fn kinds(client: &kube::Client) -> kube::Result<Vec<Kind>> {
    let gvk = GroupVersionKind::gvk("apiextensions.crossplane.io", "v1", "Composition");
    let api = Api::<DynamicObject>::all_with(client.clone(), &ApiResource::from_gvk(&gvk));
    let texts: Vec<_> = match api.list(&ListParams::default()).await {
        Err(kube::Error::Api(status)) if matches!(status.code, 403 | 404) => return Ok(Vec::new()),
        listed => listed?.iter().map(|it| it.data["spec"].to_string()).collect(),
    };
    let mut kinds = Vec::new();
    for version in client.list_api_groups().await?.groups.into_iter().flat_map(|it| it.versions) {
        let api_version = version.group_version;
        let naming = texts.iter().filter(|text| text.contains(&api_version));
        let words: HashSet<_> =
            naming.flat_map(|text| text.split(|it: char| !it.is_alphanumeric())).collect();
        if words.is_empty() {
            continue;
        }
        let served = client.list_api_group_resources(&api_version).await?.resources;
        let named = served.iter().filter(|it| is_crossplanes(it) && words.contains(&*it.kind));
        kinds.extend(named.map(|it| Kind::new(&api_version, &it.kind, &it.name)));
    }
    Ok(kinds)
}

fn is_crossplanes(resource: &APIResource) -> bool {
    resource.categories.iter().flatten().any(|it| it == "managed" || it == "composite")
}
