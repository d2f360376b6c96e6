//! Self-service infrastructure for Crossplane.

mod auth;
mod backstage;
mod catalog;
mod cli;
mod cluster;
mod config;
mod delivery;
mod forge;
mod git;
mod health;
mod http;
mod intent;
mod inventory;
mod manifest;
mod mcp;
mod model;
#[cfg(test)]
#[path = "../tests/it/support/needs.rs"]
mod needs;
mod placement;
mod planner;
mod playbook;
mod policy;
mod render;
mod sandbox;
mod schema;
mod secret;
mod service;
mod store;
mod tls;
mod webhook;
mod worker;

pub use cli::run;
