//! What a tool is called with.

use std::sync::Arc;

use crate::model::Caller;
use crate::service::Service;

/// The server, for the one message of one caller.
#[derive(Clone)]
pub struct Session {
    pub service: Arc<Service>,
    pub caller: Caller,
}
