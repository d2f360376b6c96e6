//! What every forge can do with a pull request.

use async_trait::async_trait;
use jiff::Timestamp;
use reqwest::header::HeaderMap;

use super::{Activity, NewPull, Result, Reviews, Unsigned, WebhookHint};
use crate::model::{Check, Merge, Pull, PullNumber};

#[async_trait]
pub trait Forge: Send + Sync {
    /// The value of `forge` in the configuration.
    fn kind(&self) -> &'static str;

    /// The pull request from `branch`, in whatever state. Branch names are never reused.
    async fn find(&self, base: &str, branch: &str) -> Result<Option<Pull>>;

    /// Gives the existing pull request if the branch has one.
    async fn open(&self, new: &NewPull) -> Result<Pull>;

    async fn get(&self, number: PullNumber) -> Result<Pull>;

    async fn describe(&self, number: PullNumber, title: &str, body: &str) -> Result<()>;

    /// Sets our one comment and gives its id, which is `known` the next time.
    async fn comment(&self, number: PullNumber, known: Option<u64>, body: &str) -> Result<u64>;

    /// Merges, if the head is still `head` and the forge's own rules allow it. It can be repeated.
    async fn merge(&self, number: PullNumber, head: &str) -> Result<Merge>;

    /// Takes it out of the merge queue, whoever put it there.
    async fn withdraw(&self, _number: PullNumber) -> Result<()> {
        Ok(())
    }

    /// Closes it, unless it has been merged, and gives its state after that.
    async fn close(&self, number: PullNumber) -> Result<Pull>;

    /// The pull requests, in any state, that last changed at or after `since` by the forge's clock.
    /// A check that ends, or a base branch that moves, does not count as a change.
    async fn changed_since(&self, since: Timestamp) -> Result<Vec<Activity>>;

    /// Whether our account may do all this for these base branches. It leaves nothing behind.
    async fn examine(&self, _bases: &[String]) -> Vec<Check> {
        Vec::new()
    }

    /// None for a forge that has no reviews.
    fn reviews(&self) -> Option<&dyn Reviews> {
        None
    }

    /// What a webhook says is worth a look. Another repository's gives an empty hint.
    fn read_webhook(&self, headers: &HeaderMap, body: &[u8]) -> Result<WebhookHint, Unsigned>;
}
