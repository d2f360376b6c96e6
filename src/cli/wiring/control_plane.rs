//! A control plane: where its objects and its catalog come from, and how they are judged.

use std::sync::Arc;

use anyhow::Context;

use crate::catalog::{self, Catalog};
use crate::cli::{files, folder_catalog};
use crate::cluster::{self, ApiServer, ControlPlane};
use crate::config;
use crate::health::{Rules, Standards};
use crate::sandbox::Sandbox;

pub fn standards(_settings: &config::Status) -> anyhow::Result<Standards> {
    Ok(Standards { rules: Rules::new(&[])? })
}

pub async fn start(
    name: &str,
    settings: &config::ControlPlane,
) -> anyhow::Result<(Arc<ControlPlane>, Option<Sandbox>)> {
    let sandbox = settings.sandbox.then(Sandbox::new);
    let source: Arc<dyn cluster::Source> = match &sandbox {
        Some(sandbox) => Arc::new(sandbox.clone()),
        None => Arc::new(
            ApiServer::connect(settings.kubeconfig.as_deref(), settings.context.clone()).await?,
        ),
    };
    let plane = ControlPlane::start(name.to_owned(), source);
    let options =
        catalog::Options { crds: settings.crds.clone(), aliases: settings.aliases.clone() };
    match &settings.catalog {
        Some(folder) => {
            folder_catalog::follow(plane.clone(), folder.clone(), options).context("catalog")?
        }
        None if settings.sandbox => {
            plane.set_catalog(Catalog::build(files::starter_definitions(), Vec::new(), &options))
        }
        None => drop(tokio::spawn(cluster::follow_definitions(plane.clone(), options))),
    }
    Ok((plane, sandbox))
}
