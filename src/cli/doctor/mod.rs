//! `claimdesk doctor`: tries every connection and right of a configuration, and changes nothing.

mod command;
mod control_planes;
mod functions;
mod layout;
mod local;
mod reached;
mod report;
mod repositories;
mod reviews;

pub use command::{Args, run};
