//! Whether the functions that a control plane's Compositions name can be called.

use std::collections::BTreeSet;

use super::report::misconfigured;
use crate::app::control_plane;
use crate::cluster::ControlPlane;
use crate::config;
use crate::model::{Check, items, text};
use crate::planner::{Objects, Surroundings};

pub async fn examine(plane: &ControlPlane, settings: &config::ControlPlane) -> Vec<Check> {
    let (Some(settings), Ok(catalog)) = (&settings.functions, plane.catalog()) else {
        return Vec::new();
    };
    let functions = match control_plane::functions(settings) {
        Ok(functions) => functions,
        Err(error) => return vec![misconfigured(&error.context("functions"), "previews")],
    };
    let steps = catalog.compositions().flat_map(|it| items(&it["spec"]["pipeline"]));
    let names: BTreeSet<_> = steps.map(|it| text(&it["functionRef"]["name"])).collect();
    let host = Surroundings::new(&functions, &catalog, Objects::Cluster(plane));
    let check = async |name: &str| match host.greet(name).await {
        Ok(()) => Check::ok(format!("the function {name} answers")),
        Err(why) => Check::fault(
            format!("the function {name} {why}"),
            "check the certificates and network policies, as docs/previews.md says",
        ),
    };
    futures::future::join_all(names.into_iter().map(check)).await
}
