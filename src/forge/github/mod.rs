//! GitHub and GitHub Enterprise Server. REST serves for all but rules, reviews and the queue.

mod client;
mod graphql;
mod pulls;
mod reviews;
mod rules;
mod standing;

pub use client::Github;
