//! Self-service infrastructure for Crossplane.

mod catalog;
mod cli;
mod manifest;
mod model;
mod schema;

pub use cli::run;
