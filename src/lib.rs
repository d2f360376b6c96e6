//! Self-service infrastructure for Crossplane.

mod catalog;
mod cli;
mod manifest;
mod model;
#[cfg(test)]
#[path = "../tests/it/support/needs.rs"]
mod needs;
mod schema;

pub use cli::run;
