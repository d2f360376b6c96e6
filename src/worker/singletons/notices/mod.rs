//! Notices for people in chat.

mod drafting;
mod sending;
mod wording;

pub use sending::send_notices;
