//! What lets agents and people in, and the ways in that are made for them.

pub mod client;
mod clients;
mod identity;
mod intents;
mod issuer;
mod keys;
mod marks;
mod sign_in;
mod tokens;
mod tools;
mod transport;
mod workloads;
