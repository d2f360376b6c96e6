//! Self-service infrastructure for Crossplane.

mod cli;
mod model;

pub use cli::run;
