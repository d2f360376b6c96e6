//! What each command does.

mod account;
mod campaigns;
mod catalog;
mod context;
mod dispatch;
mod following;
mod requests;
mod resources;
mod submitting;

pub use dispatch::run;
