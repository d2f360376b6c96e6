//! Pull requests for a bare repository on this machine, kept as files in its `pulls` folder.

mod desk;

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use jiff::Timestamp;
use parking_lot::Mutex;
use reqwest::header::HeaderMap;

use super::{Activity, Error, Forge, Kind, Merge, NewPull, Pull, Result, Signal, Unsigned};
use crate::git::Identity;
use desk::Desk;

pub struct Builtin(Arc<Mutex<Desk>>);

impl Builtin {
    pub fn open(repository: &Path, committer: Identity) -> anyhow::Result<Self> {
        Ok(Self(Arc::new(Mutex::new(Desk::load(repository, committer)?))))
    }

    async fn with_desk<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Desk) -> anyhow::Result<T> + Send + 'static,
    ) -> Result<T> {
        let desk = self.0.clone();
        let done = tokio::task::spawn_blocking(move || work(&mut desk.lock())).await;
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
        self.with_desk(move |desk| desk.find(&branch)).await
    }

    async fn open(&self, new: &NewPull) -> Result<Pull> {
        let new = new.clone();
        self.with_desk(move |desk| desk.open(new)).await
    }

    async fn get(&self, number: u64) -> Result<Pull> {
        self.with_desk(move |desk| desk.pull(number)).await
    }

    async fn describe(&self, number: u64, title: &str, body: &str) -> Result<()> {
        let (title, body) = (title.to_owned(), body.to_owned());
        self.with_desk(move |desk| desk.describe(number, title, body)).await
    }

    async fn comment(&self, number: u64, _known: Option<u64>, body: &str) -> Result<u64> {
        let body = body.to_owned();
        self.with_desk(move |desk| desk.comment(number, body)).await.map(|()| number)
    }

    async fn merge(&self, number: u64, head: &str) -> Result<Merge> {
        let head = head.to_owned();
        self.with_desk(move |desk| desk.merge(number, head)).await
    }

    async fn close(&self, number: u64) -> Result<Pull> {
        self.with_desk(move |desk| desk.close(number)).await
    }

    async fn changed_since(&self, since: Timestamp) -> Result<Vec<Activity>> {
        self.with_desk(move |desk| desk.changed_since(since)).await
    }

    fn read_webhook(&self, _headers: &HeaderMap, _body: &[u8]) -> Result<Signal, Unsigned> {
        Err(Unsigned)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::forge::PullState;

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
        let mut desk = Desk::load(folder.path(), Identity::default()).unwrap();
        for branch in ["merged", "pushed", "deleted", "untouched"] {
            point(branch, commit(branch));
            let [title, body, request_url] = Default::default();
            desk.open(NewPull {
                base: "main".into(),
                branch: branch.into(),
                title,
                body,
                request_url,
            })
            .unwrap();
        }
        assert_eq!(desk.changed_since(Timestamp::MIN).unwrap().len(), 4);

        let since = Timestamp::now();
        point("main", commit("merged"));
        point("pushed", commit("by a reviewer"));
        point("deleted", commit("deleted")).delete().unwrap();
        let news = desk.changed_since(since).unwrap();
        assert_eq!(
            Vec::from_iter(news.into_iter().map(|it| it.pull.state)),
            [
                PullState::Merged { commit: Some(commit("merged").to_string()) },
                PullState::Open { head: commit("by a reviewer").to_string(), base: "main".into() },
                PullState::Closed,
            ]
        );
        let mut restarted = Desk::load(folder.path(), Identity::default()).unwrap();
        assert_eq!(restarted.changed_since(Timestamp::now()).unwrap(), []);
    }
}
