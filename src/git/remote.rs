//! Talking to the Git server.

use std::cell::{Cell, RefCell};

use git2::{
    AutotagOption, Cred, FetchOptions, FetchPrune, ProxyOptions, PushOptions, RemoteCallbacks,
    RemoteRedirect, Repository,
};
use secrecy::{ExposeSecret, SecretString};

use super::{Error, Result};
use crate::model::Proposal;

#[derive(Clone)]
pub struct Remote {
    /// An HTTP(S) URL, or the path of a bare repository.
    pub url: String,
    pub token: Option<SecretString>,
}

impl Remote {
    pub(super) fn fetch(&self, repository: &Repository, refspec: &str) -> Result<()> {
        let mut options = FetchOptions::new();
        options
            .remote_callbacks(self.callbacks())
            .proxy_options(proxy())
            .follow_redirects(RemoteRedirect::None)
            .download_tags(AutotagOption::None)
            .update_fetchhead(false)
            .prune(FetchPrune::On);
        Ok(repository.remote_anonymous(&self.url)?.fetch(&[refspec], Some(&mut options), None)?)
    }

    pub(super) fn push(&self, repository: &Repository, proposal: &Proposal) -> Result<()> {
        let foreign = Cell::new(false);
        let refusal = RefCell::new(None);
        let mut callbacks = self.callbacks();
        // The server swaps the head only if it is still the one seen here: a force with lease.
        callbacks.push_negotiation(|updates| {
            let mut replaced = updates.iter().map(git2::PushUpdate::src);
            foreign.set(replaced.any(|old| !old.is_zero() && !proposal.is_ours(&old.to_string())));
            if foreign.get() { Err(git2::Error::from_str("not our commit")) } else { Ok(()) }
        });
        // A push that a hook declines returns Ok, and the reason comes only here.
        callbacks.push_update_reference(|_, status| {
            refusal.replace(status.map(str::to_owned));
            Ok(())
        });
        let mut options = PushOptions::new();
        options
            .remote_callbacks(callbacks)
            .proxy_options(proxy())
            .follow_redirects(RemoteRedirect::None);

        let refspec = format!("+{}:refs/heads/{}", proposal.head, proposal.branch);
        let pushed = repository.remote_anonymous(&self.url)?.push(&[refspec], Some(&mut options));
        if foreign.get() {
            return Err(Error::ForeignCommit(proposal.branch.clone()));
        }
        pushed?;
        refusal.take().map_or(Ok(()), |reason| Err(Error::PushRefused(reason)))
    }

    fn callbacks(&self) -> RemoteCallbacks<'_> {
        let mut callbacks = RemoteCallbacks::new();
        // libgit2 asks again after each refusal, so the token is offered once.
        let mut token = self.token.as_ref();
        callbacks.credentials(move |_, _, _| match token.take() {
            Some(token) => Cred::userpass_plaintext("claimdesk", token.expose_secret()),
            None => Err(git2::Error::new(git2::ErrorCode::Auth, git2::ErrorClass::Http, "refused")),
        });
        callbacks
    }
}

/// libgit2 ignores the usual proxy variables unless it is told otherwise.
fn proxy() -> ProxyOptions<'static> {
    let mut options = ProxyOptions::new();
    options.auto();
    options
}

/// Without this, a silent server blocks a clone for ever. Call it before any thread starts.
#[expect(unsafe_code, reason = "libgit2 has these settings only as unguarded globals")]
pub fn set_network_timeouts() -> Result<()> {
    // SAFETY: no other thread exists yet that could read the two globals.
    unsafe {
        git2::opts::set_server_connect_timeout_in_milliseconds(10_000)?;
        git2::opts::set_server_timeout_in_milliseconds(60_000)?;
    }
    Ok(())
}
