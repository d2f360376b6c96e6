//! Pull requests for a bare repository on this machine, kept as files in its `pulls` folder.

mod store;

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use jiff::Timestamp;
use parking_lot::Mutex;
use reqwest::header::HeaderMap;

use super::{Activity, Error, Forge, Kind, NewPull, Result, Unsigned, WebhookHint};
use crate::git::Identity;
use crate::model::{Merge, Pull, PullNumber};
use store::PullStore;

pub struct Builtin(Arc<Mutex<PullStore>>);

impl Builtin {
    pub fn open(repository: &Path, committer: Identity) -> anyhow::Result<Self> {
        Ok(Self(Arc::new(Mutex::new(PullStore::load(repository, committer)?))))
    }

    async fn with_store<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut PullStore) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T> {
        let store = self.0.clone();
        let done = tokio::task::spawn_blocking(move || work(&mut store.lock())).await;
        done.map_err(anyhow::Error::from).flatten().map_err(Error::Builtin)
    }
}

#[async_trait]
impl Forge for Builtin {
    fn kind(&self) -> &'static str {
        Kind::Builtin.into()
    }

    async fn find(&self, _base: &str, branch: &str) -> Result<Option<Pull>> {
        let branch = branch.to_owned();
        self.with_store(move |store| store.find(&branch)).await
    }

    async fn open(&self, new: &NewPull) -> Result<Pull> {
        let new = new.clone();
        self.with_store(move |store| store.open(new)).await
    }

    async fn get(&self, number: PullNumber) -> Result<Pull> {
        self.with_store(move |store| store.pull(number)).await
    }

    async fn describe(&self, number: PullNumber, title: &str, body: &str) -> Result<()> {
        let (title, body) = (title.to_owned(), body.to_owned());
        self.with_store(move |store| store.describe(number, title, body)).await
    }

    async fn comment(&self, number: PullNumber, _known: Option<u64>, body: &str) -> Result<u64> {
        let body = body.to_owned();
        self.with_store(move |store| store.comment(number, body)).await.map(|()| number.0)
    }

    async fn merge(&self, number: PullNumber, head: &str) -> Result<Merge> {
        let head = head.to_owned();
        self.with_store(move |store| store.merge(number, head)).await
    }

    async fn close(&self, number: PullNumber) -> Result<Pull> {
        self.with_store(move |store| store.close(number)).await
    }

    async fn changed_since(&self, since: Timestamp) -> Result<Vec<Activity>> {
        self.with_store(move |store| store.changed_since(since)).await
    }

    fn read_webhook(&self, _headers: &HeaderMap, _body: &[u8]) -> Result<WebhookHint, Unsigned> {
        Err(Unsigned)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::PullState;

    #[test]
    fn what_is_done_with_plain_git_is_news_once() {
        let folder = tempfile::tempdir().unwrap();
        crate::git::ensure_bare_repository(folder.path(), "main", &Identity::default()).unwrap();
        let git = git2::Repository::open_bare(&folder).unwrap();
        let start = git.head().unwrap().peel_to_commit().unwrap();
        let point = |branch: &str, commit| {
            git.reference(&format!("refs/heads/{branch}"), commit, true, "").unwrap()
        };
        let commit = |message| {
            let (who, tree) = (start.author(), start.tree().unwrap());
            git.commit(None, &who, &who, message, &tree, &[&start]).unwrap()
        };
        let mut store = PullStore::load(folder.path(), Identity::default()).unwrap();
        for branch in ["merged", "pushed", "deleted", "untouched"] {
            point(branch, commit(branch));
            let [title, body, request_url] = Default::default();
            store
                .open(NewPull {
                    base: "main".into(),
                    branch: branch.into(),
                    title,
                    body,
                    request_url,
                })
                .unwrap();
        }
        assert_eq!(store.changed_since(Timestamp::MIN).unwrap().len(), 4);

        let since = Timestamp::now();
        point("main", commit("merged"));
        point("pushed", commit("by a reviewer"));
        point("deleted", commit("deleted")).delete().unwrap();
        let news = store.changed_since(since).unwrap();
        assert_eq!(
            Vec::from_iter(news.into_iter().map(|it| it.pull.state)),
            [
                PullState::Merged { commit: Some(commit("merged").to_string()) },
                PullState::Open { head: commit("by a reviewer").to_string(), base: "main".into() },
                PullState::Closed,
            ]
        );
        let mut restarted = PullStore::load(folder.path(), Identity::default()).unwrap();
        assert_eq!(restarted.changed_since(Timestamp::now()).unwrap(), []);
    }
}
