//! What a person does on a stand-in.

use async_trait::async_trait;

use super::desk::Event;
use super::{Desk, Moment, OWNER_TOKEN, SERVICE_TOKEN, StandIn, github};
use crate::forges::site::{Check, Comment, Kind, Pull, Rule, Site};
use crate::support::repo::Repo;

impl StandIn {
    pub fn at_desk<T>(&self, work: impl FnOnce(&mut Desk) -> T) -> T {
        self.change(|world| work(&mut world.desk))
    }

    /// The queue's own checks pass, and it merges what is first in it.
    pub fn advance_queue(&self) {
        self.at_desk(|desk| {
            let number = desk.queue[0];
            desk.merge(number, "merge", Some("Merged by the queue"));
            if self.kind == Kind::Gitlab {
                desk.delete_branch(&desk.pull(number).branch.clone());
            }
        });
    }

    pub fn times_queued(&self, number: u64) -> usize {
        self.at_desk(|desk| {
            desk.pull(number).history.iter().filter(|it| **it == Moment::Queued).count()
        })
    }
}

#[async_trait(?Send)]
impl Site for StandIn {
    fn url(&self) -> &str {
        &self.url
    }

    fn repository(&self) -> &str {
        self.path()
    }

    fn service_token(&self) -> &str {
        SERVICE_TOKEN
    }

    fn repo(&self) -> Repo {
        let with_token = self.url.replace("://", &format!("://owner:{OWNER_TOKEN}@"));
        Repo::at(&format!("{with_token}/{}.git", self.path()))
    }

    async fn pulls(&self) -> Vec<Pull> {
        let show = |it: &super::desk::Pull| Pull {
            state: it.state,
            head: it.head.to_string(),
            body: it.body.clone(),
        };
        self.at_desk(|desk| desk.pulls.iter().map(show).collect())
    }

    async fn comments(&self, number: u64) -> Vec<Comment> {
        self.at_desk(|desk| desk.pull(number).comments.clone())
    }

    async fn require(&self, rules: &[Rule]) {
        self.at_desk(|desk| desk.rules = rules.to_vec());
    }

    async fn approve(&self, number: u64) {
        self.at_desk(|desk| desk.update(number).is_approved = true);
    }

    async fn set_draft(&self, number: u64, is_draft: bool) {
        self.at_desk(|desk| desk.update(number).is_draft = is_draft);
    }

    async fn report_check(&self, commit: &str, check: Check) {
        self.at_desk(|desk| {
            desk.checks.insert(commit.parse().unwrap(), check);
            desk.events.push(Event::Check(commit.parse().unwrap()));
        });
    }

    async fn merge(&self, number: u64, method: &str) {
        self.at_desk(|desk| desk.merge(number, method, Some("Merged by a person")));
    }

    async fn close(&self, number: u64) {
        self.at_desk(|desk| desk.close(number));
    }

    async fn comment(&self, number: u64, body: &str) {
        self.at_desk(|desk| desk.comment(number, "owner", body));
    }

    async fn delete_comment(&self, id: u64) {
        self.at_desk(|desk| {
            desk.pulls.iter_mut().for_each(|it| it.comments.retain(|it| it.id != id))
        });
    }

    async fn send_webhooks(&self, url: &str, secret: &str) {
        self.world.lock().webhook = Some((url.to_owned(), secret.to_owned()));
    }

    fn audit(&self) {
        let (misdeeds, traffic) = {
            let world = self.world.lock();
            (world.misdeeds.clone(), world.github.traffic.clone())
        };
        assert_eq!(misdeeds, [""; 0]);
        if self.kind == Kind::Github
            && let Some(description) = github::Description::get()
        {
            let faults =
                traffic.iter().filter_map(|(call, answer)| description.check(call, answer).err());
            assert_eq!(faults.collect::<Vec<_>>(), [""; 0]);
        }
    }
}
