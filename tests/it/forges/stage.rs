//! One test's repository on one forge, and the service that works on it.

use std::fs;

use serde_json::Value;
use tempfile::TempDir;
use toml::Table;

use super::front::Front;
use super::real_gitea;
use super::site::{Comment, Kind, Pull, Site, State};
use super::stand_in::StandIn;
use crate::support::app::{App, route, usual_access};
use crate::support::{eventually, on_path};

pub const WEBHOOK_SECRET: &str = "known-to-the-forge";

pub struct Stage {
    pub kind: Kind,
    pub site: Box<dyn Site>,
    pub front: Front,
    stand_in: Option<StandIn>,
    files: TempDir,
}

impl Stage {
    pub async fn new(kind: Kind) -> Option<Self> {
        let (site, stand_in): (Box<dyn Site>, _) = match kind {
            Kind::Gitea => (Box::new(real_gitea::start().await?), None),
            _ => {
                on_path(&["git"])?;
                let stand_in = StandIn::start(kind).await;
                (Box::new(stand_in.clone()), Some(stand_in))
            }
        };
        let front = Front::before(site.url()).await;
        Some(Self { kind, site, front, stand_in, files: TempDir::new().unwrap() })
    }

    pub fn stand_in(&self) -> &StandIn {
        self.stand_in.as_ref().unwrap()
    }

    /// Writes a file, and gives its path as TOML.
    pub fn file(&self, name: &str, text: &str) -> String {
        let path = self.files.path().join(name);
        fs::write(&path, text).unwrap();
        format!("{path:?}")
    }

    /// `settings` replace the repository's usual ones, and `false` takes one away.
    pub fn config(&self, settings: &str) -> String {
        let usual = format!(
            "forge = '{}'
             url = '{}/{}.git'
             token.file = {}
             webhook_secret.file = {}
             poll_seconds = 1",
            self.kind.name(),
            self.front.url,
            self.site.repository(),
            self.file("token", self.site.service_token()),
            self.file("webhook-secret", WEBHOOK_SECRET),
        );
        let mut repository: Table = usual.parse().unwrap();
        repository.extend(settings.parse::<Table>().unwrap());
        repository.retain(|_, value| value.as_bool().is_none());
        format!(
            "limits.calls_per_minute = 0
             control_planes.sandbox.sandbox = true
             repositories.claims = {}
             {}",
            toml::Value::from(repository),
            usual_access(&["*"]),
        )
    }

    pub async fn serve(&self, settings: &str) -> App {
        App::serve(&self.config(settings)).ready().await
    }

    pub async fn pull(&self, request: &Value) -> Pull {
        self.site.pulls().await.remove(number(request) as usize - 1)
    }

    pub async fn states(&self) -> Vec<State> {
        self.site.pulls().await.iter().map(|it| it.state).collect()
    }

    /// Gives all its comments, once the newest holds `words`.
    pub async fn until_comment(&self, request: &Value, words: &str) -> Vec<Comment> {
        eventually("the comment", async || match self.site.comments(number(request)).await {
            all if all.last().is_some_and(|it| it.body.to_lowercase().contains(words)) => Ok(all),
            all => Err(format!("{all:?}")),
        })
        .await
    }

    pub async fn until_only_main_is_left(&self) {
        let repo = self.site.repo();
        eventually("the branch to be deleted", async || match repo.branches() {
            branches if branches == ["main"] => Ok(()),
            branches => Err(branches.join(" ")),
        })
        .await;
    }
}

pub fn number(request: &Value) -> u64 {
    request["pullRequest"]["number"].as_u64().unwrap()
}

/// Gives `waitingFor`, once its message holds `words`.
pub async fn until_waiting_for(app: &App, request: &Value, words: &str) -> Value {
    let says = |it: &Value| it["waitingFor"]["message"].to_string().contains(words);
    app.until(&route(request, ""), says).await["waitingFor"].take()
}
