//! The REST client that the hosted forges share.

mod app;
mod client;
mod rate_limits;
mod reply;
mod route;
mod transport;

pub use app::App;
pub use client::Credentials;
pub(super) use client::Rest;
pub(super) use reply::Reply;
pub(super) use route::Route;
