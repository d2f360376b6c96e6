//! Replies as text. Nothing here calls or prints.

pub mod campaigns;
pub mod catalog;
pub mod layout;
pub mod requests;
pub mod resources;
pub mod starter;
