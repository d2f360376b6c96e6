//! GitHub and GitHub Enterprise Server. REST serves for all but rules, reviews and the queue.

mod client;
mod graphql;
mod merge_state;
mod pulls;
mod reviews;
mod rules;

pub use client::Github;
