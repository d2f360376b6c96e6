//! The API, on SQLite, the built-in forge and the sandbox. These need no server.

mod access;
mod adoption;
mod amendments;
mod bad_input;
mod catalog;
mod decisions;
mod deletes;
mod events;
mod hand_written;
mod journey;
mod notifications;
mod openapi;
mod plans;
mod playbooks;
mod pull_requests;
mod ranges;
mod readme;
mod regions;
mod renders;
mod repository;
mod safeguards;
mod startup;
mod updates;
