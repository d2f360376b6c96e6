//! A catalog that follows the files in a folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files;
use super::watch::Watch;
use crate::catalog::{Catalog, Options};
use crate::cluster::ControlPlane;
use crate::tasks::Tasks;

/// Reads the folder now, and again whenever a file in it changes.
pub fn follow(
    plane: Arc<ControlPlane>,
    folder: PathBuf,
    options: Options,
    tasks: &Tasks,
) -> anyhow::Result<()> {
    let mut watch = Watch::new(vec![folder.clone()]);
    plane.set_catalog(read(&folder, &options)?);
    tasks.spawn(format!("reload the catalog of {}", plane.name), async move {
        loop {
            watch.changed().await;
            match tokio::task::block_in_place(|| read(&folder, &options)) {
                Ok(catalog) => plane.set_catalog(catalog),
                Err(error) => tracing::warn!("the catalog stays as it was: {error:#}"),
            }
        }
    });
    Ok(())
}

fn read(folder: &Path, options: &Options) -> anyhow::Result<Catalog> {
    let (definitions, unreadable) = files::read_definitions(folder)?;
    Ok(Catalog::build(definitions, unreadable, options))
}
