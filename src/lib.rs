//! Self-service infrastructure for Crossplane.

mod api;
mod app;
#[cfg(test)]
mod architecture;
mod auth;
mod catalog;
mod cli;
mod client;
mod clone_url;
mod cluster;
mod config;
mod delivery;
mod encoding;
mod forge;
mod functions;
mod git;
mod health;
mod http_client;
mod intent;
mod inventory;
mod lifecycle;
mod manifest;
mod markdown;
mod model;
#[cfg(test)]
#[path = "../tests/it/support/needs.rs"]
mod needs;
mod notify;
mod output;
mod placement;
mod planner;
mod playbook;
mod policy;
mod preview;
mod render;
mod sandbox;
mod schema;
mod secret;
mod service;
mod store;
mod tasks;
mod worker;

pub use cli::run;
