//! What is told to the outside: signed events for programs, and notices for people in chat.

mod channel;
mod notice;
mod post;
mod slack;
mod teams;
mod webhook;

pub use channel::{Channel, ChannelSettings};
pub use notice::{Notice, Topic};
pub use post::Failure;
pub use webhook::Webhook;
