//! Finding out whether a push would be let in.

use std::cell::Cell;

use super::Remote;
use crate::git::Result;

impl Remote {
    /// Signs in for a push, and hangs up before anything is sent. It blocks.
    pub fn begin_push(&self) -> Result<()> {
        let wrong_host = Cell::new(None);
        let mut remote = git2::Remote::create_detached(self.url.as_str())?;
        let (callbacks, proxy) = (Some(self.callbacks(&wrong_host)), Some(self.proxy()));
        let begun = remote.connect_auth(git2::Direction::Push, callbacks, proxy).map(drop);
        begun.map_err(|error| self.explain(error, wrong_host.take()))
    }
}
