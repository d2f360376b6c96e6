//! The API, on SQLite, the built-in forge and the sandbox. These need no server.

mod access;
mod bad_input;
mod catalog;
mod decisions;
mod events;
mod journey;
mod oidc;
mod openapi;
mod plans;
mod ranges;
mod readme;
mod regions;
mod repository;
mod startup;
mod updates;
