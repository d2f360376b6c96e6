//! The command line.

mod backstage;
mod command;
mod demo;
mod dev;
mod diagnose;
mod doctor;
mod functions;
mod impact;
mod inputs;
mod log;
mod offline;
mod preview;
mod serve;
mod validate;

pub use command::run;
