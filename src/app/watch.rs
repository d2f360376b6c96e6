//! Noticing that files have changed.

use std::io;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::files;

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

    /// Calls `changed` once a change has come to rest, so that it meets no half-written file.
    pub fn start(mut self, mut changed: impl FnMut() + Send + 'static) -> io::Result<()> {
        let runtime = tokio::runtime::Handle::current();
        let follow = move || {
            let _inside = runtime.enter();
            let mut is_moving = false;
            loop {
                std::thread::sleep(POLL);
                let before = std::mem::replace(&mut self.seen, fingerprint(&self.paths));
                if std::mem::replace(&mut is_moving, before != self.seen) && !is_moving {
                    changed();
                }
            }
        };
        // A thread of its own, since the runtime would wait for a blocking task at the end.
        std::thread::Builder::new().stack_size(8 << 20).spawn(follow).map(drop)
    }
}

fn fingerprint(paths: &[PathBuf]) -> Fingerprint {
    let stamp = |path: PathBuf| {
        let metadata = path.metadata().ok()?;
        Some((path, metadata.modified().ok(), metadata.len()))
    };
    files::files_in(paths).ok()?.into_iter().map(stamp).collect()
}
