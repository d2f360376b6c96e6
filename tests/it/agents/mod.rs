//! What lets agents and people in, and the ways in that are made for them.

pub mod client;
mod identity;
mod intents;
mod issuer;
mod keys;
mod tokens;
mod tools;
mod transport;
