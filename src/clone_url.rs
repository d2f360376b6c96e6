//! The URLs that Git clones from.
//!
//! One that we are to clone must be a valid [`CloneUrl`]. One that Argo CD or Flux names may be any
//! text, and is only compared, as a [`RepositoryKey`].

use anyhow::{Context, bail, ensure};
use url::Url;

pub const FORMS: &str = "write https://HOST/OWNER/NAME.git, ssh://git@HOST/OWNER/NAME.git \
                     or git@HOST:OWNER/NAME.git";

enum Syntax<'a> {
    Url(Url),
    /// As scp has it: `git@host:owner/name`.
    Scp {
        login: &'a str,
        path: &'a str,
    },
    Path(&'a str),
}

impl<'a> Syntax<'a> {
    fn of(text: &'a str) -> Self {
        let url = text.contains("://").then(|| Url::parse(text).ok()).flatten();
        match (url, text.split_once(':')) {
            (Some(url), _) => Self::Url(url),
            (None, Some((login, path))) => Self::Scp { login, path },
            (None, None) => Self::Path(text),
        }
    }
}

/// A repository on a hosted forge, over HTTP(S) or SSH.
pub struct CloneUrl {
    /// Where the forge's pages are, with no path.
    pub site: Url,
    /// At least an owner and a name, without `.git`.
    pub path: Vec<String>,
    pub is_ssh: bool,
}

impl CloneUrl {
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let url = match Syntax::of(text) {
            Syntax::Url(url) => url,
            Syntax::Scp { login, path } if !path.starts_with("//") => {
                format!("ssh://{login}/{path}").parse().ok().context(FORMS)?
            }
            _ => bail!(FORMS),
        };
        let is_ssh = url.scheme() == "ssh";
        ensure!(is_ssh || matches!(url.scheme(), "http" | "https"), FORMS);
        ensure!(url.query().is_none() && url.fragment().is_none(), FORMS);
        ensure!(
            url.password().is_none() && (is_ssh || url.username().is_empty()),
            "it holds credentials; use token"
        );
        let site = match url.host_str().context(FORMS)?.to_lowercase().as_str() {
            _ if !is_ssh => url.join("/")?,
            // These two take SSH on port 443.
            "ssh.github.com" => "https://github.com".parse()?,
            "altssh.gitlab.com" => "https://gitlab.com".parse()?,
            host => format!("https://{host}").parse()?,
        };
        let path = segments(repository_path(url.path()));
        ensure!(path.len() >= 2, FORMS);
        Ok(Self { site, path, is_ssh })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    Same,
    /// On another host, which may be the forge's name inside the cluster.
    SamePath,
    /// Only the last part agrees, as between the SSH and HTTPS forms of some forges.
    SameName,
}

/// Tells whether two URLs mean one repository. It has no scheme, account or port, which differ
/// between SSH and HTTPS.
pub struct RepositoryKey {
    host: String,
    path: String,
}

impl RepositoryKey {
    pub fn of(url: &str) -> Self {
        let url = url.trim().to_lowercase();
        let syntax = Syntax::of(&url);
        let (host, path) = match &syntax {
            Syntax::Url(url) => (url.host_str().unwrap_or_default(), url.path()),
            Syntax::Scp { login, path } => (login.rsplit('@').next().unwrap_or(login), *path),
            Syntax::Path(path) => ("", *path),
        };
        Self { host: host.to_owned(), path: repository_path(path).to_owned() }
    }

    pub fn likeness(&self, other: &Self) -> Option<Likeness> {
        match (self.host == other.host, self.path == other.path) {
            (true, true) => Some(Likeness::Same),
            (false, true) => Some(Likeness::SamePath),
            _ => (self.name() == other.name()).then_some(Likeness::SameName),
        }
    }

    fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

fn repository_path(path: &str) -> &str {
    let path = path.trim_matches('/');
    path.strip_suffix(".git").unwrap_or(path)
}

pub fn segments(path: &str) -> Vec<String> {
    path.split('/').filter(|it| !it.is_empty()).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repository_is_known_by_each_of_its_addresses() {
        let ours = RepositoryKey::of("https://git.example.com/Acme/infra.git");
        for (url, likeness) in [
            ("git@git.example.com:acme/infra", Some(Likeness::Same)),
            ("ssh://git@git.example.com:2222/acme/infra.git/", Some(Likeness::Same)),
            ("http://gitea.gitea.svc:3000/acme/infra", Some(Likeness::SamePath)),
            ("https://git.example.com/scm/acme/infra", Some(Likeness::SameName)),
            ("https://git.example.com/acme/infra-old", None),
        ] {
            assert_eq!(ours.likeness(&RepositoryKey::of(url)), likeness, "{url}");
        }
    }
}
