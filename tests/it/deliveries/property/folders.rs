//! An application that is one folder, for one delivery or shared by two.

use serde_json::{Value, json};

use super::dice::Dice;
use super::layout::{Environment, Layout, application, flux_kustomization, manifests};
use super::patches;
use crate::support::app::text;

pub fn add_own(layout: &mut Layout, dice: &mut Dice, app: &str) {
    let (folder, flux, listed) = (format!("apps/{app}"), dice.percent(55), dice.percent(50));
    let (has_variables, names_namespace) = (flux && dice.percent(60), dice.percent(40));
    let mut manifests = manifests(dice, has_variables);
    let mut settings = json!({});
    if names_namespace {
        manifests.iter_mut().for_each(|it| it["metadata"]["namespace"] = app.into());
    } else if flux {
        settings["targetNamespace"] = app.into();
        settings["patches"] = patches::inline(dice, &manifests);
    }
    if has_variables {
        settings["postBuild"] = layout.variables(dice, "prod");
    }
    if !listed && dice.percent(50) {
        layout.spread(dice, &format!("{folder}/more"), &manifests.split_off(1));
        if !flux {
            settings["directory"] = json!({"recurse": true});
        }
    }
    fill(layout, dice, &folder, &manifests, listed);
    let deliver = if flux { flux_kustomization } else { application };
    layout.deliver(dice, deliver(app, &folder, settings));
    let shape = if flux { "folder, Flux" } else { "folder, Argo CD" };
    layout.environments.push(Environment::new(app, shape));
}

pub fn add_shared(layout: &mut Layout, dice: &mut Dice, app: &str) {
    let (folder, flux) = (format!("apps/{app}"), dice.percent(65));
    let has_variables = flux && dice.percent(70);
    let mut manifests = manifests(dice, has_variables);
    if has_variables && dice.percent(30) {
        let name = &mut manifests[0]["metadata"]["name"];
        *name = format!("{}-${{stage}}", text(name)).into();
    }
    let listed = dice.percent(if flux { 50 } else { 85 });
    fill(layout, dice, &folder, &manifests, listed);

    for stage in ["staging", "prod"] {
        let (namespace, patches) = (format!("{app}-{stage}"), patches::inline(dice, &manifests));
        let (delivery, shape) = if flux {
            let mut settings = json!({"targetNamespace": namespace, "patches": patches});
            if has_variables {
                settings["postBuild"] = layout.variables(dice, stage);
            }
            (flux_kustomization(&namespace, &folder, settings), "shared path, Flux")
        } else if listed {
            let prefix = dice.percent(30).then(|| format!("{stage}-"));
            let settings =
                json!({"namespace": namespace, "namePrefix": prefix, "patches": patches});
            (
                application(&namespace, &folder, json!({"kustomize": settings})),
                "shared path, Argo CD",
            )
        } else {
            (application(&namespace, &folder, json!({})), "shared directory, Argo CD")
        };
        layout.deliver(dice, delivery);
        layout
            .environments
            .push(Environment { takes_new: false, ..Environment::new(&namespace, shape) });
    }
}

fn fill(layout: &mut Layout, dice: &mut Dice, folder: &str, manifests: &[Value], listed: bool) {
    let resources = layout.spread(dice, folder, manifests);
    if listed {
        layout.kustomization(dice, folder, json!({"resources": resources}));
    }
}
