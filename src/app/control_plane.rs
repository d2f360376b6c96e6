//! A control plane: where its objects and its catalog come from, and how they are judged.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use jiff::SignedDuration;

use super::{built_catalog, files, folder_catalog};
use crate::catalog::{self, Catalog};
use crate::cluster::{self, ApiServer, ControlPlane};
use crate::config;
use crate::functions::Functions;
use crate::health::{HealthSettings, Timeouts};
use crate::model::ControlPlaneId;
use crate::sandbox::Sandbox;
use crate::tasks::Tasks;

const PREVIEW_SECONDS: u32 = 15;

pub fn health_settings(settings: &config::Status) -> anyhow::Result<Arc<HealthSettings>> {
    let usual = Timeouts::default();
    let seconds =
        |set: Option<u32>, usual| set.map_or(usual, |it| SignedDuration::from_secs(it.into()));
    let timeouts = Timeouts {
        passing: seconds(settings.passing_seconds, usual.passing),
        waiting: seconds(settings.waiting_seconds, usual.waiting),
        operation: seconds(settings.operation_seconds, usual.operation),
        settling: seconds(settings.settling_seconds, usual.settling),
    };
    Ok(Arc::new(HealthSettings { rules: files::read_rules(&settings.rules)?, timeouts }))
}

pub fn functions(settings: &config::Functions) -> anyhow::Result<Functions> {
    let config::Functions { certificates, addresses, timeout_seconds } = settings.clone();
    let seconds = timeout_seconds.map_or(PREVIEW_SECONDS, Into::into);
    Functions::new(addresses, certificates, Duration::from_secs(seconds.into()))
}

pub async fn start(
    name: &ControlPlaneId,
    settings: &config::ControlPlane,
    health_settings: Arc<HealthSettings>,
    tasks: &Tasks,
) -> anyhow::Result<(Arc<ControlPlane>, Option<Sandbox>)> {
    let sandbox = settings.sandbox.then(Sandbox::new);
    let source: Arc<dyn cluster::Source> = match &sandbox {
        Some(sandbox) => Arc::new(sandbox.clone()),
        None => Arc::new(
            ApiServer::connect(settings.kubeconfig.as_deref(), settings.context.clone()).await?,
        ),
    };
    Ok((start_on(source, name, settings, health_settings, tasks)?, sandbox))
}

pub fn start_on(
    source: Arc<dyn cluster::Source>,
    name: &ControlPlaneId,
    settings: &config::ControlPlane,
    health_settings: Arc<HealthSettings>,
    tasks: &Tasks,
) -> anyhow::Result<Arc<ControlPlane>> {
    let plane = ControlPlane::start(name.clone(), source, health_settings, tasks);
    let options =
        catalog::Options { crds: settings.crds.clone(), aliases: settings.aliases.clone() };
    match &settings.catalog {
        Some(folder) => {
            // Only functions read a Composition's input, which a kustomization may put together.
            let read = if settings.functions.is_some() {
                built_catalog::read
            } else {
                files::read_definitions
            };
            folder_catalog::follow(plane.clone(), folder.clone(), read, options, tasks)
                .context("catalog")?
        }
        None if settings.sandbox => {
            plane.set_catalog(Catalog::build(files::starter_definitions(), Vec::new(), &options))
        }
        None => drop(tasks.spawn(
            format!("follow the definitions of {name}"),
            cluster::follow_definitions(plane.clone(), options),
        )),
    }
    Ok(plane)
}
