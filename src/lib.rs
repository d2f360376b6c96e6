//! Self-service infrastructure for Crossplane.

mod catalog;
mod cli;
mod health;
mod manifest;
mod model;
#[cfg(test)]
#[path = "../tests/it/support/needs.rs"]
mod needs;
mod placement;
mod policy;
mod schema;
mod store;

pub use cli::run;
