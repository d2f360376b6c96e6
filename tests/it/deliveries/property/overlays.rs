//! An application with a base and an overlay for each environment.

use serde_json::{Value, json};

use super::dice::Dice;
use super::layout::{Environment, Layout, application, flux_kustomization, manifests};
use super::patches;
use super::products::{self, FIELDS};
use crate::support::app::with;

struct Base {
    /// The application's folder.
    root: String,
    manifests: Vec<Value>,
    /// If so, only Flux can deliver it.
    has_variables: bool,
}

pub fn add(layout: &mut Layout, dice: &mut Dice, app: &str) {
    let (root, has_variables) = (format!("apps/{app}"), dice.percent(30));
    let base = Base { manifests: manifests(dice, has_variables), root, has_variables };
    let folder = format!("{}/base", base.root);
    let resources = layout.spread(dice, &folder, &base.manifests);
    layout.kustomization(dice, &folder, json!({"resources": resources}));
    for stage in dice.some(&["dev", "staging", "prod"], 2, 3) {
        add_overlay(layout, dice, &base, &format!("{app}-{stage}"), stage);
    }
}

fn add_overlay(layout: &mut Layout, dice: &mut Dice, base: &Base, namespace: &str, stage: &str) {
    let folder = format!("{}/overlays/{stage}", base.root);
    let mut environment = Environment::new(namespace, "overlay");
    let mut resources = vec!["../../base".to_owned()];
    if dice.percent(30) {
        resources = vec!["../../regions/eu".into()];
        add_region(layout, dice, base);
    }
    if dice.percent(40) {
        let own = products::manifest("Queue", "reports", products::spec(dice, FIELDS));
        resources.extend(layout.spread(dice, &folder, &[own]));
    }
    let mut settings = json!({"namespace": namespace, "resources": resources});
    if dice.percent(25) {
        environment.affixes.0 = format!("{stage}-");
        settings["namePrefix"] = environment.affixes.0.clone().into();
    }
    if dice.percent(20) {
        environment.affixes.1 = "-v2".into();
        settings["nameSuffix"] = "-v2".into();
    }
    if dice.percent(30) {
        settings["commonLabels"] = json!({"stage": stage});
    }
    if dice.percent(30) {
        settings["components"] = json!(["../../components/hardened"]);
        add_component(layout, dice, base);
    }
    let count = dice.between(0, 3);
    patches::add(layout, dice, &folder, &base.manifests, count, &mut settings);

    match if base.has_variables { "flux" } else { dice.pick(&["flux", "flux", "argo", "nothing"]) }
    {
        "flux" => {
            let mut spec = json!({"patches": patches::inline(dice, &base.manifests)});
            if dice.percent(40) {
                spec["targetNamespace"] =
                    settings.as_object_mut().unwrap().remove("namespace").into();
            }
            if base.has_variables || dice.percent(30) {
                spec["postBuild"] = layout.variables(dice, stage);
            }
            layout.deliver(dice, flux_kustomization(namespace, &folder, spec));
            environment.shape += ", Flux";
        }
        "argo" => {
            if dice.percent(40) {
                settings.as_object_mut().unwrap().remove("namespace");
            }
            layout.deliver(dice, application(namespace, &folder, json!({})));
            environment.shape += ", Argo CD";
        }
        _ => {
            layout.undelivered.push(folder.clone());
            environment.shape += ", undelivered";
            environment.takes_new = false;
        }
    }
    layout.kustomization(dice, &folder, settings);

    // For another cluster: the same identities, which lose to the delivered ones.
    if environment.takes_new && !base.has_variables && dice.percent(20) {
        let twin = format!("{folder}-standby");
        layout.kustomization(
            dice,
            &twin,
            json!({"namespace": namespace, "resources": ["../../base"]}),
        );
        layout.undelivered.push(twin);
    }
    layout.environments.push(environment);
}

/// An overlay between the base and those of the environments.
fn add_region(layout: &mut Layout, dice: &mut Dice, base: &Base) {
    let settings = json!({"resources": ["../../base"], "commonLabels": {"area": "eu"}});
    add_layer(layout, dice, base, "regions/eu", settings);
}

fn add_component(layout: &mut Layout, dice: &mut Dice, base: &Base) {
    let settings = json!({"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component"});
    add_layer(layout, dice, base, "components/hardened", settings);
}

/// Writes what several overlays may share, unless one has done so already.
fn add_layer(layout: &mut Layout, dice: &mut Dice, base: &Base, name: &str, mut settings: Value) {
    let folder = format!("{}/{name}", base.root);
    if layout.files.contains_key(&format!("{folder}/kustomization.yaml")) {
        return;
    }
    if settings["resources"].is_null() && dice.percent(50) {
        let own = products::manifest("Topic", "audit", products::spec(dice, FIELDS));
        settings = with(settings, json!({"resources": layout.spread(dice, &folder, &[own])}));
    }
    patches::add(layout, dice, &folder, &base.manifests, 1, &mut settings);
    layout.kustomization(dice, &folder, settings);
}
