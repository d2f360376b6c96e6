//! Every integration test, in one binary so that it is linked once.
//!
//! The tests drive the real `claimdesk` program from outside. Those that need servers take them
//! from `scripts/bed.sh`, which `scripts/test` starts.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod agents;
mod api;
mod backstage;
#[cfg(target_os = "linux")]
mod client;
mod console;
mod controllers;
mod corpus;
mod day_two;
mod deliveries;
mod deploy;
mod diagnosis;
mod differential;
mod forges;
mod guardrails;
mod leaks;
mod limits;
mod notices;
mod platform;
mod previews;
mod providers;
mod replicas;
mod servers;
mod silence;
mod status;
mod support;
mod upgrade;
mod validate;
