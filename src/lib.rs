//! Self-service infrastructure for Crossplane.

mod cli;
mod manifest;
mod model;

pub use cli::run;
