//! Getting a token, keeping it, and sending it only to its own server.

mod flows;
mod issuer;
mod servers;
mod session;

pub use flows::sign_in;
pub use issuer::revoke;
pub use servers::{Login, Server, Servers, ServersFile};
pub use session::{Choice, Session};
