//! A catalog that follows the files in a folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::watch::Watch;
use crate::catalog::{Broken, Catalog, Definition, Options};
use crate::cluster::ControlPlane;
use crate::tasks::Tasks;

type Reader = fn(&Path) -> anyhow::Result<(Vec<Definition>, Vec<Broken>)>;

/// Reads the folder now, and again whenever a file in it changes.
pub fn follow(
    plane: Arc<ControlPlane>,
    folder: PathBuf,
    reader: Reader,
    options: Options,
    tasks: &Tasks,
) -> anyhow::Result<()> {
    let mut watch = Watch::new(vec![folder.clone()]);
    let read = move || {
        reader(&folder).map(|(found, unreadable)| Catalog::build(found, unreadable, &options))
    };
    plane.set_catalog(read()?);
    tasks.spawn(format!("reload the catalog of {}", plane.name), async move {
        loop {
            watch.changed().await;
            match tokio::task::block_in_place(&read) {
                Ok(catalog) => plane.set_catalog(catalog),
                Err(error) => tracing::warn!("the catalog stays as it was: {error:#}"),
            }
        }
    });
    Ok(())
}
