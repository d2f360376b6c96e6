//! Whether two Git URLs mean one repository.

use url::Url;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    Same,
    /// On another host, which may be the forge's name inside the cluster.
    SamePath,
    /// Only the last part agrees, as between the SSH and HTTPS forms of some forges.
    SameName,
}

/// Without scheme, account and port, which differ between SSH and HTTPS.
pub struct Address {
    host: String,
    path: String,
}

impl Address {
    pub fn of(url: &str) -> Self {
        let url = url.trim().to_lowercase();
        let parsed = url.contains("://").then(|| Url::parse(&url).ok()).flatten();
        let (host, path) = match (&parsed, url.split_once(':')) {
            (Some(url), _) => (url.host_str().unwrap_or_default(), url.path()),
            // As scp has it: git@host:owner/name
            (None, Some((login, path))) => (login.rsplit('@').next().unwrap_or(login), path),
            (None, None) => ("", url.as_str()),
        };
        let path = path.trim_matches('/');
        Self { host: host.to_owned(), path: path.strip_suffix(".git").unwrap_or(path).to_owned() }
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
