//! A repository's clone address, and the address of the API that follows from it.

use anyhow::{Context, bail, ensure};
use url::Url;

use super::Kind;

const FORMS: &str = "write https://HOST/OWNER/NAME.git, ssh://git@HOST/OWNER/NAME.git \
                     or git@HOST:OWNER/NAME.git";

pub struct Address {
    /// Where the forge's pages are, with no path.
    site: Url,
    /// Without `.git`.
    path: Vec<String>,
    pub is_ssh: bool,
}

#[derive(Debug)]
pub struct Api {
    pub root: Url,
    /// The owner or the groups, then the name.
    pub repository: Vec<String>,
}

impl Api {
    pub fn owner(&self) -> &str {
        self.repository.first().map_or("", String::as_str)
    }

    pub fn name(&self) -> &str {
        self.repository.last().map_or("", String::as_str)
    }
}

impl Address {
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        let url = match text.split_once(':') {
            Some((host, path)) if !path.starts_with("//") => format!("ssh://{host}/{path}"),
            _ => text.to_owned(),
        };
        let url: Url = url.parse().ok().context(FORMS)?;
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
        let path = url.path().trim_end_matches('/');
        let path = steps(path.strip_suffix(".git").unwrap_or(path));
        ensure!(path.len() >= 2, FORMS);
        Ok(Self { site, path, is_ssh })
    }

    pub(super) fn api(&self, kind: Kind, configured: Option<&Url>) -> anyhow::Result<Api> {
        let (folder, owner_and_name) = self.path.split_at(self.path.len() - 2);
        let host = self.site.host_str().unwrap_or_default().trim_start_matches("www.");
        let root = match (configured, kind) {
            (Some(url), _) => url.clone(),
            (None, Kind::Github) if host == "github.com" || host.ends_with(".ghe.com") => {
                format!("https://api.{host}").parse()?
            }
            (None, Kind::Github) => self.site.join("api/v3")?,
            (None, Kind::Gitlab) => self.site.join("api/v4")?,
            (None, _) => self.site.join(&format!("{}/api/v1", folder.join("/")))?,
        };
        ensure!(
            matches!(root.scheme(), "http" | "https") && root.query().is_none(),
            "api_url must begin with https:// or http://, and have no query"
        );
        ensure!(
            root.username().is_empty() && root.password().is_none(),
            "api_url holds credentials; use token"
        );
        let repository = match kind {
            Kind::Github if !folder.is_empty() => bail!("url must have the path OWNER/NAME.git"),
            // Only the API's address tells a GitLab that is served under a folder from a group.
            Kind::Gitlab if !self.is_ssh => {
                let served_under = root.path().rsplit_once("/api/").unwrap_or_default().0;
                self.path.strip_prefix(&steps(served_under)[..]).unwrap_or(&self.path)
            }
            Kind::Gitlab => &self.path,
            _ => owner_and_name,
        };
        Ok(Api { root, repository: repository.to_vec() })
    }
}

fn steps(path: &str) -> Vec<String> {
    path.split('/').filter(|it| !it.is_empty()).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn api(kind: Kind, url: &str, configured: Option<&str>) -> String {
        let configured = configured.map(|it| it.parse().unwrap());
        match Address::parse(url).and_then(|it| it.api(kind, configured.as_ref())) {
            Ok(api) => format!("{} {}", api.root, api.repository.join("/")),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn the_api_follows_from_the_clone_address() {
        use Kind::*;
        for (kind, url, expected) in [
            (Github, "https://github.com/a/b.git", "https://api.github.com/ a/b"),
            (Github, "git@GitHub.com:a/b.git", "https://api.github.com/ a/b"),
            (Github, "ssh://git@ssh.github.com:443/a/b", "https://api.github.com/ a/b"),
            (Github, "https://x.ghe.com/a/b/", "https://api.x.ghe.com/ a/b"),
            (Github, "https://git.test:8443/a/b", "https://git.test:8443/api/v3 a/b"),
            (Gitlab, "https://gitlab.com/a/b/c.git", "https://gitlab.com/api/v4 a/b/c"),
            (Gitlab, "ssh://git@git.test:2222/a/b/c.git", "https://git.test/api/v4 a/b/c"),
            (Gitlab, "git.test:12/b.git", "https://git.test/api/v4 12/b"),
            (Gitea, "http://git.test/a/b.git", "http://git.test/api/v1 a/b"),
            (Gitea, "https://git.test/x/y/a/b.git", "https://git.test/x/y/api/v1 a/b"),
        ] {
            assert_eq!(api(kind, url, None), expected, "{url}");
        }
    }

    #[test]
    fn a_gitlab_under_a_folder_is_told_by_its_api() {
        let root = "https://git.test/lab/api/v4";
        let of = |url| api(Kind::Gitlab, url, Some(root));
        assert_eq!(of("https://git.test/lab/a/b.git"), format!("{root} a/b"));
        assert_eq!(of("git@git.test:lab/b.git"), format!("{root} lab/b"));
    }

    #[test]
    fn other_addresses_are_refused() {
        for url in ["", "/srv/a/b.git", "git://git.test/a/b", "https://git.test/a", "git.test/a/b"]
        {
            assert_eq!(api(Kind::Gitea, url, None), FORMS, "{url}");
        }
        assert!(api(Kind::Gitea, "https://secret@git.test/a/b", None).contains("credentials"));
        assert!(api(Kind::Github, "https://git.test/a/b/c", None).contains("OWNER/NAME"));
    }
}
