//! The work that goes on between calls.

mod request;
mod runtime;
mod simulation;
mod singletons;
mod start;
mod waking;

pub use request::RequestWorker;
pub use runtime::Runtime;
pub use simulation::feed_sandbox;
pub use start::{Receivers, start};
