//! Git repositories: clones of base branches, their servers, and working trees.

mod branch;
mod checkout;
mod clone;
mod error;
mod files;
mod log;
mod past;
mod remote;

pub use branch::Branch;
pub use checkout::Checkout;
pub use clone::{Draft, Identity, NewCommit, ensure_bare_repository};
pub use error::{Error, Result};
pub use files::Changes;
pub use log::LogEntry;
pub use past::Past;
pub use remote::{Login, Password, Remote, Rotating, Ssh, set_network_timeouts, trust_authorities};
