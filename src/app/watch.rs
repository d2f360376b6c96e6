//! Noticing that files have changed.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::files;
use crate::tasks;

const POLL: Duration = Duration::from_millis(500);

/// None while a path cannot be read.
type Fingerprint = Option<Vec<(PathBuf, Option<SystemTime>, u64)>>;

/// Make it before the files are first read, so that no change falls between the two.
pub struct Watch {
    paths: Vec<PathBuf>,
    seen: Fingerprint,
}

impl Watch {
    /// `paths` are files, and folders of YAML and JSON files.
    pub fn new(paths: Vec<PathBuf>) -> Self {
        Self { seen: fingerprint(&paths), paths }
    }

    /// Returns once a change has come to rest, so that the caller meets no half-written file.
    pub async fn changed(&mut self) {
        let mut is_moving = false;
        loop {
            tokio::time::sleep(POLL).await;
            let paths = self.paths.clone();
            let now = tasks::blocking(move || fingerprint(&paths)).await;
            match std::mem::replace(&mut self.seen, now) == self.seen {
                true if is_moving => return,
                is_same => is_moving = !is_same,
            }
        }
    }
}

fn fingerprint(paths: &[PathBuf]) -> Fingerprint {
    let stamp = |path: PathBuf| {
        let metadata = path.metadata().ok()?;
        Some((path, metadata.modified().ok(), metadata.len()))
    };
    files::files_in(paths).ok()?.into_iter().map(stamp).collect()
}
