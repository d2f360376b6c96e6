//! Talking to the Git server.

mod login;
mod probe;

use std::cell::{Cell, RefCell};
use std::path::Path;

use git2::{
    AutotagOption, CertificateCheckStatus, ErrorClass, ErrorCode, FetchOptions, FetchPrune,
    ProxyOptions, PushOptions, RemoteCallbacks, RemoteRedirect, Repository,
};
use url::Url;

pub use login::{Login, Password, Rotating, Ssh};

use super::{Error, Result};
use crate::model::Proposal;

#[derive(Clone)]
pub struct Remote {
    /// An HTTP(S) or SSH address, or the path of a bare repository.
    pub url: String,
    pub login: Login,
    /// For HTTP(S). Left out, the usual variables count.
    pub proxy: Option<Url>,
}

impl Remote {
    pub fn local(url: String) -> Self {
        Self { url, login: Login::None, proxy: None }
    }

    pub(super) fn fetch(&self, repository: &Repository, refspec: &str) -> Result<()> {
        let wrong_host = Cell::new(None);
        let mut options = FetchOptions::new();
        options
            .remote_callbacks(self.callbacks(&wrong_host))
            .proxy_options(self.proxy())
            .follow_redirects(RemoteRedirect::None)
            .download_tags(AutotagOption::None)
            .update_fetchhead(false)
            .prune(FetchPrune::On);
        let fetched =
            repository.remote_anonymous(&self.url)?.fetch(&[refspec], Some(&mut options), None);
        fetched.map_err(|error| self.explain(error, wrong_host.take()))
    }

    pub(super) fn push(&self, repository: &Repository, proposal: &Proposal) -> Result<()> {
        let foreign = Cell::new(false);
        let refusal = RefCell::new(None);
        let wrong_host = Cell::new(None);
        let mut callbacks = self.callbacks(&wrong_host);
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
            .proxy_options(self.proxy())
            .follow_redirects(RemoteRedirect::None);

        let refspec = format!("+{}:refs/heads/{}", proposal.head, proposal.branch);
        let pushed = repository.remote_anonymous(&self.url)?.push(&[refspec], Some(&mut options));
        if foreign.get() {
            return Err(Error::ForeignCommit(proposal.branch.clone()));
        }
        pushed.map_err(|error| self.explain(error, wrong_host.take()))?;
        refusal.take().map_or(Ok(()), |reason| Err(Error::PushRefused(reason)))
    }

    fn callbacks<'a>(&'a self, wrong_host: &'a Cell<Option<String>>) -> RemoteCallbacks<'a> {
        let mut callbacks = RemoteCallbacks::new();
        let mut offered = false;
        callbacks.credentials(move |_, user, wanted| self.login.answer(user, wanted, &mut offered));
        callbacks.certificate_check(|certificate, _| {
            let Some(key) = certificate.as_hostkey() else {
                return Ok(CertificateCheckStatus::CertificatePassthrough);
            };
            self.login.check_host(key).map(|()| CertificateCheckStatus::CertificateOk).map_err(
                |why| {
                    // libgit2 puts words of its own in place of this error's.
                    wrong_host.set(Some(why));
                    git2::Error::from_str("wrong host key")
                },
            )
        });
        callbacks
    }

    /// libgit2 ignores the usual proxy variables unless it is told otherwise.
    fn proxy(&self) -> ProxyOptions<'static> {
        let mut options = ProxyOptions::new();
        match &self.proxy {
            Some(url) => options.url(url.as_str()),
            None => options.auto(),
        };
        options
    }

    fn explain(&self, error: git2::Error, wrong_host: Option<String>) -> Error {
        let saying = |words: &str| Error::Git(git2::Error::from_str(words));
        match (wrong_host, error.code(), &self.login) {
            (Some(why), ..) => saying(&why),
            (_, ErrorCode::Auth, Login::Token(token)) => {
                token.was_refused();
                error.into()
            }
            _ if error.class() == ErrorClass::Ssl && error.message().contains("certificate") => {
                saying("the server's certificate is not trusted; see ca_file")
            }
            _ => error.into(),
        }
    }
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

/// Adds certificate authorities for every repository, as libgit2 has only one list of them. Call
/// it before any thread starts.
#[expect(unsafe_code, reason = "libgit2 has this setting only as an unguarded global")]
pub fn trust_authorities(pem_file: &Path) -> Result<()> {
    // SAFETY: no other thread exists yet that could be using the list.
    Ok(unsafe { git2::opts::set_ssl_cert_file(pem_file) }?)
}
