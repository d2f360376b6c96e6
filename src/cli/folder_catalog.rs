//! A catalog that follows the files in a folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::files;
use crate::catalog::{Catalog, Options};
use crate::cluster::ControlPlane;

const POLL: Duration = Duration::from_secs(1);

/// Reads the folder now, and again whenever a file in it changes.
pub fn follow(plane: Arc<ControlPlane>, folder: PathBuf, options: Options) -> anyhow::Result<()> {
    let mut seen = fingerprint(&folder);
    plane.set_catalog(read(&folder, &options)?);
    let mut follow = move || {
        loop {
            std::thread::sleep(POLL);
            let now = fingerprint(&folder);
            if std::mem::replace(&mut seen, now) == seen {
                continue;
            }
            match read(&folder, &options) {
                Ok(catalog) => plane.set_catalog(catalog),
                Err(error) => tracing::warn!("the catalog stays as it was: {error:#}"),
            }
        }
    };
    // A thread of its own, since the runtime would wait for a blocking task at the end.
    let runtime = tokio::runtime::Handle::current();
    std::thread::Builder::new().stack_size(8 << 20).spawn(move || {
        let _inside = runtime.enter();
        follow()
    })?;
    Ok(())
}

fn read(folder: &Path, options: &Options) -> anyhow::Result<Catalog> {
    let (definitions, unreadable) = files::read_definitions(folder)?;
    Ok(Catalog::build(definitions, unreadable, options))
}

/// Of exactly the files that the catalog is read from. None while the folder cannot be walked.
fn fingerprint(folder: &Path) -> Option<Vec<(PathBuf, Option<SystemTime>, u64)>> {
    let stamp = |path: PathBuf| {
        let metadata = path.metadata().ok()?;
        Some((path, metadata.modified().ok(), metadata.len()))
    };
    Some(files::manifest_files(folder).ok()?.into_iter().filter_map(stamp).collect())
}
