//! The database: who asked for what, and what is still to do.
//!
//! One set of queries serves SQLite and PostgreSQL. Every write that spans rows goes through
//! [`Store::write`], which lets one writer in at a time. That keeps event ids in commit order, and
//! makes "check, then insert" safe on both databases.

mod audit;
mod campaigns;
mod checkup;
mod clause;
mod cursors;
mod database;
mod error;
mod events;
mod expiries;
mod fixes;
mod full_disk;
mod jobs;
mod merge_queue;
mod notices;
mod pending;
mod progress_row;
mod pulls;
mod query;
mod request_row;
mod requests;
mod reservations;
mod rows;
#[cfg(test)]
mod tests;

pub use checkup::examine;
pub use database::Store;
use database::Writer;
pub use error::{Error, Result};
pub use events::{Batch, HealthChange, HealthRecord};
pub use expiries::Expiry;
pub use full_disk::is_disk_full;
pub use jobs::{Job, JobKind, Next};
pub use pending::{Pending, Precondition};
pub use pulls::{Comment, OpenPull};
pub use reservations::{IdempotencyKey, RangeReservation, Reservation};
