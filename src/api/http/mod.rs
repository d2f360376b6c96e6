//! The REST interface. A handler reads its input, calls one use case and shapes the answer.

mod app;
mod audit;
mod backstage;
mod body;
mod caller;
mod catalog;
mod connections;
mod console;
mod decisions;
mod events;
mod fleet;
mod intents;
mod limiting;
mod login;
mod mcp;
mod openapi;
mod parameters;
mod plans;
mod probes;
mod problem;
mod quotas;
mod rate;
mod records;
mod repositories;
mod requests;
mod resources;
mod router;
mod routes;
mod server;
mod trees;
mod versions;

pub use openapi::document;
pub use rate::Rates;
pub use router::router;
pub use server::serve;
