//! Whether the database has lately refused a write for lack of space.
//!
//! It goes on answering reads, and PostgreSQL cannot be asked how much space is left. So this is
//! noted where any statement's error passes, which has no [`Store`](super::Store) at hand.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// A replica that gets no traffic may write nothing, and has to be tried again.
const REMEMBERED: Duration = Duration::from_secs(30);
/// `SQLITE_FULL` and `SQLITE_IOERR_SHMSIZE`, and PostgreSQL's `disk_full`.
const CODES: [&str; 3] = ["13", "4874", "53100"];

static LAST_REFUSAL: Mutex<Option<Instant>> = Mutex::new(None);

pub fn is_disk_full() -> bool {
    LAST_REFUSAL.lock().is_some_and(|at| at.elapsed() < REMEMBERED)
}

/// Says whether the error is such a refusal.
pub(super) fn note_error(error: &sqlx::Error) -> bool {
    let code = error.as_database_error().and_then(|it| it.code());
    let is_full = code.is_some_and(|it| CODES.contains(&&*it));
    if is_full {
        *LAST_REFUSAL.lock() = Some(Instant::now());
    }
    is_full
}

/// Something has been stored.
pub(super) fn note_growth() {
    *LAST_REFUSAL.lock() = None;
}
