//! Builds the running service from its configuration and its files.

pub mod built_catalog;
pub mod checkout;
pub mod control_plane;
pub mod files;
mod folder_catalog;
pub mod repository;
pub mod rulebook;
#[cfg(test)]
mod tests;
mod watch;
pub mod wiring;
