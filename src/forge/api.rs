//! The address of a forge's API, which follows from a repository's clone URL.

use anyhow::{bail, ensure};
use url::Url;

use super::Kind;
use crate::clone_url::{CloneUrl, segments};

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

    pub fn of(url: &CloneUrl, kind: Kind, configured: Option<&Url>) -> anyhow::Result<Api> {
        let (folder, owner_and_name) = url.path.split_at(url.path.len() - 2);
        let host = url.site.host_str().unwrap_or_default().trim_start_matches("www.");
        let root = match (configured, kind) {
            (Some(root), _) => root.clone(),
            (None, Kind::Github) if host == "github.com" || host.ends_with(".ghe.com") => {
                format!("https://api.{host}").parse()?
            }
            (None, Kind::Github) => url.site.join("api/v3")?,
            (None, Kind::Gitlab) => url.site.join("api/v4")?,
            (None, _) => url.site.join(&format!("{}/api/v1", folder.join("/")))?,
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
            Kind::Gitlab if !url.is_ssh => {
                let served_under = root.path().rsplit_once("/api/").unwrap_or_default().0;
                url.path.strip_prefix(&segments(served_under)[..]).unwrap_or(&url.path)
            }
            Kind::Gitlab => &url.path,
            _ => owner_and_name,
        };
        Ok(Self { root, repository: repository.to_vec() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clone_url::FORMS;

    fn api(kind: Kind, url: &str, configured: Option<&str>) -> String {
        let configured = configured.map(|it| it.parse().unwrap());
        match CloneUrl::parse(url).and_then(|it| Api::of(&it, kind, configured.as_ref())) {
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
