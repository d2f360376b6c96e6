//! Work that never ends, and that one replica at a time does for all.

mod announce;
mod branches;
mod campaigns;
mod changed;
mod expiry;
mod healing;
mod notices;
mod notify;
mod poll;
mod retrying;

pub use announce::{RETENTION, announce};
pub use campaigns::run_campaigns;
pub use changed::{BATCH, sort_out};
pub use expiry::expire;
pub use healing::heal;
pub use notices::send_notices;
pub use notify::notify;
pub use poll::poll;
