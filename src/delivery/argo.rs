//! Argo CD's Applications as deliveries, one for each source.

use serde_json::{Value, json};

use super::candidate::Candidate;
use super::declaration::Lookup;
use super::pruning::Pruning;
use super::renderer::{Release, Renderer, Values, kustomize};
use super::settings::{given, non_empty_fields};
use super::spec::Delivery;
use super::{Directory, Tree, path};
use crate::clone_url::RepositoryKey;
use crate::manifest;
use crate::model::{FieldPath, items};

pub(super) fn application(object: &Value, name: &str, lookup: &Lookup) -> Vec<Candidate> {
    let spec = &object["spec"];
    let sources: Vec<_> = match spec["sources"].as_array().filter(|it| !it.is_empty()) {
        Some(all) => {
            all.iter().enumerate().map(|(at, it)| (format!("spec.sources[{at}]"), it)).collect()
        }
        None => match spec["sourceHydrator"].get("drySource") {
            Some(dry) => vec![("spec.sourceHydrator.drySource".to_owned(), dry)],
            None => vec![("spec.source".to_owned(), &spec["source"])],
        },
    };
    // The others are charts from a registry, or only lend their files to a chart.
    let sources: Vec<_> = sources
        .into_iter()
        .filter(|(_, it)| it["chart"].is_null() && given(&it["path"]).is_some())
        .collect();
    let candidate = |(index, (place, source)): (usize, &(String, &Value))| {
        let mut candidate = of_source(object, name, place, source, lookup)?;
        if sources.len() > 1 {
            candidate.delivery.id = format!("{name} {index}");
        }
        Some(candidate)
    };
    sources.iter().enumerate().filter_map(candidate).collect()
}

fn of_source(
    object: &Value,
    name: &str,
    place: &str,
    source: &Value,
    lookup: &Lookup,
) -> Option<Candidate> {
    let (tree, spec) = (lookup.tree, &object["spec"]);
    let folder = lookup.folder(&source["path"])?;
    let source = &with_overrides(source, tree, &folder, object);
    let settings = &source["kustomize"];
    let target_namespace = given(&settings["namespace"]);
    let has = |key: &str| source.get(key).is_some_and(Value::is_object);
    let is_detected = !["directory", "helm", "kustomize"].into_iter().any(has);

    let (mut patches, mut values) = (None, None);
    let renderer = if has("helm") || (is_detected && tree.is_chart(&folder)) {
        let is_text =
            source["helm"]["valuesObject"].is_null() && given(&source["helm"]["values"]).is_some();
        values = Some(FieldPath::from(place).key("helm").key(if is_text {
            "values"
        } else {
            "valuesObject"
        }));
        Renderer::Helm(release(object, source, &folder))
    } else if has("kustomize") || (is_detected && tree.kustomization(&folder).is_some()) {
        patches = Some(FieldPath::from(place).key("kustomize").key("patches"));
        let additions =
            non_empty_fields(settings, &["namePrefix", "nameSuffix", "patches", "components"]);
        kustomize(tree, &folder, additions, target_namespace)
    } else {
        Renderer::Directory(Directory::of(&source["directory"]))
    };
    let unsupported = match &renderer {
        _ if has("plugin") => Some("a plugin of Argo CD renders it"),
        Renderer::Directory(it) if it.is_intricate() => {
            Some("its include or exclude pattern has brackets, or several braces")
        }
        _ => None,
    };

    let destination = &spec["destination"];
    let delivery = Delivery {
        namespace: given(&destination["namespace"]).map(str::to_owned),
        target_namespace: target_namespace.map(str::to_owned),
        creates_namespace: items(&spec["syncPolicy"]["syncOptions"])
            .any(|it| it == "CreateNamespace=true"),
        common_metadata: json!({"labels": settings["commonLabels"], "annotations": settings["commonAnnotations"]}),
        pruning: Pruning::of_application(&spec["syncPolicy"]),
        unsupported: unsupported.map(str::to_owned),
        ..Delivery::new(name.to_owned(), folder, renderer)
    };
    Some(Candidate {
        delivery,
        url: given(&source["repoURL"]).map(str::to_owned),
        revision: given(&source["targetRevision"]).filter(|it| *it != "HEAD").map(str::to_owned),
        is_local: destination["name"] == "in-cluster"
            || given(&destination["server"])
                .is_some_and(|it| it.starts_with("https://kubernetes.default.svc")),
        patches,
        values,
    })
}

/// With what the folder's `.argocd-source` files say, which win.
fn with_overrides(source: &Value, tree: &Tree, folder: &str, object: &Value) -> Value {
    let own = format!(".argocd-source-{}.yaml", given(&object["metadata"]["name"]).unwrap_or(""));
    let mut source = source.clone();
    for name in [".argocd-source.yaml", &own] {
        for overrides in
            tree.documents(&path::child(folder, name)).iter().filter(|it| it.is_object())
        {
            json_patch::merge(&mut source, overrides);
        }
    }
    source
}

fn release(object: &Value, source: &Value, folder: &str) -> Release {
    let helm = &source["helm"];
    let application = given(&object["metadata"]["name"]).unwrap_or_default();
    let name = given(&helm["releaseName"]).unwrap_or(application).to_owned();
    let mut release = Release { name, follows_files: true, ..Release::default() };
    let namespace = given(&object["spec"]["destination"]["namespace"]).unwrap_or_default();
    let filled = |text: &Value| {
        let variables = [("ARGOCD_APP_NAMESPACE", namespace), ("ARGOCD_APP_NAME", application)];
        variables.iter().fold(
            text.as_str().unwrap_or_default().to_owned(),
            |text, (name, value)| {
                text.replace(&format!("${{{name}}}"), value).replace(&format!("${name}"), value)
            },
        )
    };
    let locate = |written: &Value| file_path(object, source, folder, &filled(written));

    for file in items(&helm["valueFiles"]) {
        let is_optional = helm["ignoreMissingValueFiles"] == true;
        match locate(file) {
            Some(path) => release.values.push(Values::File { path, is_optional }),
            None => release.follows_files = false,
        }
    }
    let as_text = || Some(manifest::read(given(&helm["values"])?.as_bytes()).ok()?.pop()?.object);
    release.values.extend(helm.get("valuesObject").cloned().or_else(as_text).map(Values::Inline));
    for parameter in items(&helm["parameters"]) {
        let flag = if parameter["forceString"] == true { "--set-string" } else { "--set" };
        let value = filled(&parameter["value"]);
        // Argo CD takes a comma for text, except in a list.
        let value = if value.starts_with('{') {
            value
        } else {
            value.replace("\\,", ",").replace(',', "\\,")
        };
        release.flags.push(format!("{flag}={}={value}", filled(&parameter["name"])));
    }
    let from_file = |it: &Value| Some((given(&it["name"])?.to_owned(), locate(&it["path"])?));
    release.file_parameters = items(&helm["fileParameters"]).filter_map(from_file).collect();
    release.flags.extend(given(&helm["namespace"]).map(|it| format!("--namespace={it}")));
    release.flags.extend(given(&helm["kubeVersion"]).map(|it| format!("--kube-version={it}")));
    release.flags.extend(
        items(&helm["apiVersions"]).filter_map(given).map(|it| format!("--api-versions={it}")),
    );
    release.flags.extend(
        (helm["skipSchemaValidation"] == true).then(|| "--skip-schema-validation".to_owned()),
    );
    release
}

/// None for a file that is not in the chart's repository.
fn file_path(object: &Value, source: &Value, folder: &str, written: &str) -> Option<String> {
    match written.strip_prefix('$').and_then(|it| it.split_once('/')) {
        Some((name, rest)) => {
            let lender = items(&object["spec"]["sources"]).find(|it| it["ref"] == name)?;
            let [own, other] =
                [source, lender].map(|it| RepositoryKey::of(given(&it["repoURL"]).unwrap_or("")));
            own.likeness(&other).and(path::join("", rest))
        }
        None if written.contains("://") => None,
        None => path::join(if written.starts_with('/') { "" } else { folder }, written),
    }
}
