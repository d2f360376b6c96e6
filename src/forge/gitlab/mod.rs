//! GitLab, through its REST API. Its merge requests go by their `iid`.

mod client;
mod merge;
mod pulls;
mod reviews;
mod status;

pub use client::Gitlab;
