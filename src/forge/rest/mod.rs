//! The REST client that the hosted forges share.

mod app;
mod client;
mod limits;
mod reply;
mod route;

pub use app::App;
pub(super) use client::Rest;
pub use client::{Credentials, Network};
pub(super) use reply::Reply;
pub(super) use route::Route;
