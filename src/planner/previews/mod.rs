//! What each change does in the cloud, and what follows from that for its request.

mod guard;
mod host;
mod making;
mod recheck;

pub use host::{Objects, Surroundings};
