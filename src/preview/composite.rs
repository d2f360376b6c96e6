//! The composite that Crossplane would run its pipeline on, and the Composition that it would pick.

use std::sync::Arc;

use serde_json::{Value, json};

use super::part::{CLAIM_LABELS, COMPOSITE_LABEL, set_metadata};
use super::session::{Session, Stop};
use crate::catalog::{Catalog, Product, Shape};
use crate::model::{FieldPath, Selector, text};

const CROSSPLANE: &str = "apiextensions.crossplane.io/v1";
/// Names that are derived from it are not the final ones.
const MADE_UP_UID: &str = "00000000-0000-4000-8000-000000000000";
/// A claim does not hand these to its composite.
const CLAIMS_OWN: [&str; 4] = [
    "resourceRef",
    "compositeDeletePolicy",
    "writeConnectionSecretToRef",
    "publishConnectionDetailsTo",
];

/// What a claim asks of its composite, which is of the kind `product` and may exist as `live`.
pub(super) fn of_claim(claim: &Value, product: &Product, live: Option<&Value>) -> Value {
    let (own, mut spec) =
        (&claim["metadata"], claim["spec"].as_object().cloned().unwrap_or_default());
    spec.retain(|key, _| !CLAIMS_OWN.contains(&key.as_str()));
    let reference = json!({
        "apiVersion": claim["apiVersion"], "kind": claim["kind"], "name": own["name"], "namespace": own["namespace"],
    });
    spec.insert("claimRef".to_owned(), reference);
    let made_up = || format!("{}-xxxxx", text(&own["name"])).into();
    let mut composite = json!({
        "apiVersion": format!("{}/{}", product.group, text(&claim["apiVersion"]).rsplit('/').next().unwrap_or_default()),
        "kind": product.kind,
        "metadata": {"name": live.map_or_else(made_up, |it| it["metadata"]["name"].clone())},
        "spec": spec,
    });
    for section in ["labels", "annotations"] {
        for (key, value) in own[section].as_object().into_iter().flatten() {
            let domain = key.split('/').next().unwrap_or_default();
            if !domain.ends_with("kubernetes.io") && !domain.ends_with("k8s.io") {
                set_metadata(&mut composite, section, key, value.clone());
            }
        }
    }
    for (label, key) in CLAIM_LABELS.into_iter().zip(["name", "namespace"]) {
        set_metadata(&mut composite, "labels", label, own[key].clone());
    }
    composite
}

/// Picks the Composition or its revision, and writes into the composite what Crossplane does
/// before it runs the pipeline.
pub(super) async fn configure(
    session: &Session<'_>,
    catalog: &Catalog,
    product: &Product,
    composite: &mut Value,
) -> Result<Arc<Value>, Stop> {
    let (at, kind) = (product.shape.machinery_path(), &product.kind);
    let name = product.composition_of(composite, None, None).map(|it| &it.name);
    let composition = name.and_then(|it| catalog.composition(it));
    let (Some(name), Some(composition)) = (name, composition) else {
        return Err(Stop::Failed(format!("it cannot be told which Composition the {kind} gets")));
    };
    at.key("compositionRef").set(composite, Some(json!({"name": name})));
    let revision = revision(session, name, at.find(composite).unwrap_or_default()).await?;
    let composition = revision.map_or_else(|| composition.clone(), Arc::new);

    // It is reconciled in the one version that Compositions may name.
    composite["apiVersion"] = composition["spec"]["compositeTypeRef"]["apiVersion"].clone();
    let mut fill = |field: FieldPath, value: Value| {
        if field.find(composite).is_none_or(Value::is_null) {
            field.set(composite, Some(value));
        }
        composite["metadata"].clone()
    };
    let metadata = fill("metadata.uid".into(), MADE_UP_UID.into());
    fill(FieldPath::from("metadata.labels").key(COMPOSITE_LABEL), metadata["name"].clone());
    if let Some(namespace) = composition["spec"]["writeConnectionSecretsToNamespace"].as_str()
        && product.shape == Shape::LegacyComposite
    {
        let secret = json!({"name": metadata["uid"], "namespace": namespace});
        fill("spec.writeConnectionSecretToRef".into(), secret);
    }
    Ok(composition)
}

/// None where the newest one counts, which is the Composition itself.
async fn revision(
    session: &Session<'_>,
    composition: &str,
    machinery: &Value,
) -> Result<Option<Value>, Stop> {
    let mut selector = Selector::of_kind(CROSSPLANE, "CompositionRevision");
    let pinned = machinery["compositionRevisionRef"]["name"].as_str();
    let labels = machinery["compositionRevisionSelector"]["matchLabels"].as_object();
    match (machinery["compositionUpdatePolicy"] == "Manual", pinned, labels) {
        (true, Some(name), _) => selector.name = Some(name.to_owned()),
        (false, _, Some(labels)) if !labels.is_empty() => {
            selector
                .labels
                .extend(labels.iter().map(|(key, it)| (key.clone(), text(it).to_owned())));
            selector
                .labels
                .insert("crossplane.io/composition-name".to_owned(), composition.to_owned());
        }
        _ => return Ok(None),
    }
    let newest =
        session.read(&selector).await?.into_iter().max_by_key(|it| it["spec"]["revision"].as_i64());
    let lacking = || {
        Stop::Failed(format!("the revision of {composition} that it asks for is not to be found"))
    };
    newest.map(Some).ok_or_else(lacking)
}
