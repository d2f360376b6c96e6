//! The terminal's side of the REST API. It knows the service only by what that answers.

mod api;
mod arguments;
mod commands;
mod failure;
mod files;
mod login;
mod printable;
mod terminal;
mod views;
mod waiting;
mod wire;

pub use arguments::Command;
pub use commands::run;
pub use files::File;
