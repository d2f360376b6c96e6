//! Flux's Kustomizations and HelmReleases as deliveries.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::candidate::Candidate;
use super::declaration::{ConfigData, Lookup};
use super::pruning::Pruning;
use super::renderer::{Release, Renderer, Values, kustomize};
use super::settings::{given, non_empty_fields};
use super::spec::Delivery;
use super::{Variables, path};
use crate::manifest;
use crate::model::items;

const LONGEST_RELEASE_NAME: usize = 53;

pub(super) fn kustomization(object: &Value, name: String, lookup: &Lookup) -> Option<Candidate> {
    let spec = &object["spec"];
    let folder = lookup.folder(&spec["path"])?;
    // An artifact or a bucket is often a copy of the branch, but only a path can show that.
    if !is_git(&spec["sourceRef"]) && folder.is_empty() {
        return None;
    }
    let mut additions =
        non_empty_fields(spec, &["namePrefix", "nameSuffix", "patches", "components", "images"]);
    if let Some(Value::Array(components)) =
        additions.get_mut("components").filter(|_| spec["ignoreMissingComponents"] == true)
    {
        let is_there =
            |it: &Value| path::join(&folder, given(it)?).filter(|it| lookup.tree.has_folder(it));
        components.retain(|it| is_there(it).is_some());
    }
    let target_namespace = given(&spec["targetNamespace"]);
    let renderer = kustomize(lookup.tree, &folder, additions, target_namespace);
    let delivery = Delivery {
        target_namespace: target_namespace.map(str::to_owned),
        common_metadata: spec["commonMetadata"].clone(),
        variables: variables(&spec["postBuild"], lookup),
        pruning: Pruning::Flux { is_on: spec["prune"] != false },
        ..Delivery::new(name, folder, renderer)
    };
    Some(Candidate {
        patches: Some("spec.patches".into()),
        ..candidate(delivery, spec, &spec["sourceRef"], lookup)
    })
}

/// None where Flux does not substitute, which includes having no variable at all.
fn variables(post_build: &Value, lookup: &Lookup) -> Option<Variables> {
    fn texts(map: &Value) -> impl Iterator<Item = (&String, String)> {
        let text = |it: &Value| it.as_str().map_or_else(|| it.to_string(), str::to_owned);
        map.as_object().into_iter().flatten().map(move |(name, it)| (name, text(it)))
    }
    let mut variables = Variables::default();
    for source in items(&post_build["substituteFrom"]) {
        match lookup.data(source) {
            ConfigData::Known(data) => texts(&data).for_each(|(name, it)| variables.set(name, &it)),
            ConfigData::Absent => {}
            ConfigData::Unknown { keys } => {
                variables.is_partial = true;
                variables.secret.extend(keys);
            }
        }
    }
    texts(&post_build["substitute"]).for_each(|(name, it)| variables.set(name, &it));
    (variables != Variables::default() || post_build["substituteStrategy"] == "Always")
        .then_some(variables)
}

pub(super) fn helm_release(object: &Value, name: String, lookup: &Lookup) -> Option<Candidate> {
    let (spec, chart) = (&object["spec"], &object["spec"]["chart"]["spec"]);
    let folder = lookup.folder(chart.get("chart").filter(|_| is_git(&chart["sourceRef"]))?)?;
    let file = |it: &Value| {
        let is_optional = chart["ignoreMissingValuesFiles"] == true;
        Some(Values::File { path: path::join("", given(it)?)?, is_optional })
    };
    let values: Vec<_> = items(&chart["valuesFiles"]).filter_map(file).collect();
    let patches = items(&spec["postRenderers"]).flat_map(|it| items(&it["kustomize"]["patches"]));
    let mut release = Release {
        name: release_name(object),
        replaces_defaults: !values.is_empty(),
        follows_files: chart["reconcileStrategy"] == "Revision",
        values,
        patches: patches.cloned().collect(),
        ..Release::default()
    };
    items(&spec["valuesFrom"]).for_each(|source| add_values(&mut release, source, lookup));
    release.values.extend(spec.get("values").cloned().map(Values::Inline));
    let delivery = Delivery {
        namespace: given(&spec["targetNamespace"]).or(lookup.namespace).map(str::to_owned),
        creates_namespace: spec["install"]["createNamespace"] == true,
        pruning: Pruning::Helm,
        common_metadata: spec["commonMetadata"].clone(),
        ..Delivery::new(name, folder, Renderer::Helm(release))
    };
    Some(Candidate {
        values: Some("spec.values".into()),
        ..candidate(delivery, spec, &chart["sourceRef"], lookup)
    })
}

fn add_values(release: &mut Release, source: &Value, lookup: &Lookup) {
    let data = match lookup.data(source) {
        ConfigData::Known(data) => data,
        ConfigData::Absent => return,
        ConfigData::Unknown { .. } => return release.follows_files = false,
    };
    let text = data[given(&source["valuesKey"]).unwrap_or("values.yaml")].as_str();
    match (text, given(&source["targetPath"])) {
        (Some(text), Some(target)) => release.flags.push(format!("--set={target}={text}")),
        (text, _) => {
            let read = manifest::read(text.unwrap_or_default().as_bytes()).into_iter().flatten();
            release.values.extend(read.map(|it| Values::Inline(it.object)));
        }
    }
}

fn release_name(object: &Value) -> String {
    let (spec, own) = (&object["spec"], given(&object["metadata"]["name"]).unwrap_or_default());
    let name = match (given(&spec["releaseName"]), given(&spec["targetNamespace"])) {
        (Some(name), _) => name.to_owned(),
        (None, Some(namespace)) => format!("{namespace}-{own}"),
        (None, None) => own.to_owned(),
    };
    match name.len() > LONGEST_RELEASE_NAME {
        true => format!("{name:.40}-{:.12}", hex::encode(Sha256::digest(&name))),
        false => name,
    }
}

fn is_git(source: &Value) -> bool {
    given(&source["kind"]).is_none_or(|it| it == "GitRepository")
}

fn candidate(delivery: Delivery, spec: &Value, source: &Value, lookup: &Lookup) -> Candidate {
    let repository = lookup.repository(source).filter(|_| is_git(source));
    let repository = repository.map_or(json!({}), |it| it["spec"].clone());
    // In the order of their precedence.
    let mut revisions = ["commit", "name", "semver", "tag", "branch"].into_iter();
    Candidate {
        delivery,
        url: given(&repository["url"]).map(str::to_owned),
        revision: revisions.find_map(|key| given(&repository["ref"][key])).map(str::to_owned),
        is_local: spec["kubeConfig"].is_null(),
        patches: None,
        values: None,
    }
}
