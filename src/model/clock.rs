//! The wall clock. Rules never read it: they are given the time.

use jiff::{Timestamp, Unit};

/// The time, no finer than it is stored, so that a record reads back as it was first shown.
pub fn now() -> Timestamp {
    let exact = Timestamp::now();
    exact.round(Unit::Millisecond).unwrap_or(exact)
}
