//! The command line.

mod backstage;
mod command;
mod demo;
mod dev;
mod diagnose;
mod doctor;
mod log;
mod output;
mod serve;
mod validate;

pub use command::run;
