//! A control plane: its catalog, and what the service's account may do there.

use std::sync::Arc;

use super::functions;
use super::reached::Reached;
use super::report::misconfigured;
use crate::app::control_plane::{health_settings, start_on};
use crate::cluster::{ApiServer, ControlPlane, RightsProbe};
use crate::config;
use crate::model::{Check, ControlPlaneId};
use crate::sandbox::Sandbox;
use crate::tasks::Tasks;

pub async fn examine(
    name: &ControlPlaneId,
    settings: &config::ControlPlane,
    reached: &Reached,
) -> Vec<Check> {
    let checks = try_examine(name, settings, reached).await;
    checks.unwrap_or_else(|error| vec![misconfigured(&error, "configuration")])
}

async fn try_examine(
    name: &ControlPlaneId,
    settings: &config::ControlPlane,
    reached: &Reached,
) -> anyhow::Result<Vec<Check>> {
    // How trees are judged has no bearing on what is read.
    let health_settings = health_settings(&config::Status::default())?;
    if settings.sandbox {
        let plane =
            start_on(Arc::new(Sandbox::new()), name, settings, health_settings, &Tasks::default())?;
        reached.planes.borrow_mut().insert(name.clone(), plane.clone());
        return Ok([Check::ok("it is simulated")].into_iter().chain(catalog(&plane)).collect());
    }
    let server =
        ApiServer::connect(settings.kubeconfig.as_deref(), settings.context.clone()).await?;
    let probe = Arc::new(RightsProbe::on(server));
    let greeting = match probe.greet().await {
        Ok(greeting) => greeting,
        Err(fault) => return Ok(vec![fault]),
    };
    let plane = start_on(probe.clone(), name, settings, health_settings, &Tasks::default())?;
    reached.planes.borrow_mut().insert(name.clone(), plane.clone());
    let rights = probe.examine(&plane).await;
    let functions = functions::examine(&plane, settings).await;
    Ok([greeting].into_iter().chain(catalog(&plane)).chain(rights).chain(functions).collect())
}

fn catalog(plane: &ControlPlane) -> Vec<Check> {
    // The checks of the rights say why there is none.
    let Ok(catalog) = plane.catalog() else { return Vec::new() };
    let size = match catalog.products().count() {
        0 => Check::warning("the catalog is empty", "install XRDs, or set catalog or crds"),
        count => Check::ok(format!("products in the catalog: {count}")),
    };
    let broken = catalog.broken().iter().map(|it| {
        let remedy = "correct it as docs/catalog.md says; the other products work without it";
        Check::warning(format!("{}: {}", it.origin, it.message), remedy)
    });
    std::iter::once(size).chain(broken).collect()
}
