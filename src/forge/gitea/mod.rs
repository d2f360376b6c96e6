//! Gitea, through its REST API.

mod client;
mod pulls;
mod reviews;

pub use client::Gitea;
