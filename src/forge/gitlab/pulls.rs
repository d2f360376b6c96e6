//! Opening, merging and closing merge requests on GitLab.

use std::borrow::Cow;
use std::sync::LazyLock;

use async_trait::async_trait;
use jiff::Timestamp;
use regex::Regex;
use reqwest::Method;
use reqwest::header::HeaderMap;
use serde_json::json;

use super::client::{Gitlab, MergeRequest};
use crate::forge::comments::Comments;
use crate::forge::rest::Route;
use crate::forge::rights::Rights;
use crate::forge::{
    Activity, Forge, Kind, MergeMethod, NewPull, Result, Reviews, Unsigned, WebhookHint,
    idempotency, polling,
};
use crate::model::{Check, Merge, Pull, PullNumber};

impl Gitlab {
    /// A new merge request has no head until GitLab has prepared it, so the branch is asked.
    async fn with_head(&self, mut found: MergeRequest) -> Result<Pull> {
        if found.sha.is_none() && found.state == "opened" {
            let url = self.project.at("repository").at("branches").at(&found.source_branch);
            let branch: serde_json::Value = self.rest.get(url).await?;
            found.sha = branch["commit"]["id"].as_str().map(str::to_owned);
        }
        Ok(found.into())
    }
}

/// GitLab finds closing keywords in the raw text, code blocks included. Its pattern wants a plain
/// space after the keyword, so a no-break space looks the same and closes nothing.
fn without_closing_keywords(text: &str) -> Cow<'_, str> {
    #[expect(clippy::unwrap_used, reason = "the pattern is a constant")]
    static CLOSING: LazyLock<Regex> = LazyLock::new(|| {
        let keyword = "(?:clos|resolv)(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|implement(?:s|ed|ing)?";
        Regex::new(&format!(r"(?i)((?:{keyword}):?) ( *(?:issues? +)?\S*\d)")).unwrap()
    });
    CLOSING.replace_all(text, "$1\u{a0}$2")
}

#[async_trait]
impl Forge for Gitlab {
    fn kind(&self) -> &'static str {
        Kind::Gitlab.into()
    }

    async fn find(&self, _base: &str, branch: &str) -> Result<Option<Pull>> {
        let url = self.merge_requests.clone().with(&[("state", "all"), ("source_branch", branch)]);
        let listed: Vec<MergeRequest> = self.rest.get(url).await?;
        // A fork can have a branch of the same name.
        match listed.into_iter().find(|it| it.source_project_id == Some(it.project_id)) {
            Some(found) => self.with_head(found).await.map(Some),
            None => Ok(None),
        }
    }

    async fn open(&self, new: &NewPull) -> Result<Pull> {
        let body = json!({
            "source_branch": new.branch,
            "target_branch": new.base,
            "title": new.title,
            "description": without_closing_keywords(&new.body),
            "squash": self.squash,
            "remove_source_branch": true,
        });
        match self.rest.write(Method::POST, self.merge_requests.clone(), Some(body)).await {
            Ok(reply) => self.with_head(reply.json()?).await,
            Err(error) => idempotency::adopt(self, new, error).await,
        }
    }

    async fn get(&self, number: PullNumber) -> Result<Pull> {
        self.with_head(self.rest.get(self.merge_requests.at(number)).await?).await
    }

    async fn describe(&self, number: PullNumber, title: &str, body: &str) -> Result<()> {
        let body = json!({"title": title, "description": without_closing_keywords(body)});
        self.rest.write(Method::PUT, self.merge_requests.at(number), Some(body)).await.map(drop)
    }

    async fn comment(&self, number: PullNumber, known: Option<u64>, body: &str) -> Result<u64> {
        let list = self.merge_requests.at(number).at("notes");
        let (each, author) = (list.clone(), ("author", "username"));
        Comments { rest: &self.rest, list, each, edit: Method::PUT, author }
            .set_ours(known, body)
            .await
    }

    async fn merge(&self, number: PullNumber, head: &str) -> Result<Merge> {
        self.merge_or_enqueue(number, head).await
    }

    async fn withdraw(&self, number: PullNumber) -> Result<()> {
        self.cancel_auto_merge(number).await.map(drop)
    }

    async fn close(&self, number: PullNumber) -> Result<Pull> {
        self.cancel_auto_merge(number).await?;
        let body = json!({"state_event": "close"});
        let closing =
            self.rest.write(Method::PUT, self.merge_requests.at(number), Some(body)).await;
        idempotency::after_closing(self, number, closing).await
    }

    async fn changed_since(&self, since: Timestamp) -> Result<Vec<Activity>> {
        let list = self.merge_requests.clone().with(&[
            ("state", "all"),
            ("order_by", "updated_at"),
            ("sort", "desc"),
            ("updated_after", &format!("{since:.3}")),
            ("per_page", polling::PAGE_SIZE),
        ]);
        polling::changed_since::<MergeRequest>(&self.rest, list, since, false).await
    }

    async fn examine(&self, bases: &[String]) -> Vec<Check> {
        let merge_method = if self.squash { MergeMethod::Squash } else { MergeMethod::Merge };
        let (repository, pulls) = (self.project.clone(), &self.merge_requests);
        Rights { kind: Kind::Gitlab, rest: &self.rest, repository, pulls, merge_method }
            .examine(bases)
            .await
    }

    fn reviews(&self) -> Option<&dyn Reviews> {
        Some(self)
    }

    fn read_webhook(&self, headers: &HeaderMap, body: &[u8]) -> Result<WebhookHint, Unsigned> {
        self.webhooks.of_gitlab(headers, body)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_closing_keyword_is_parted_from_its_issue() {
        let shown = |text| without_closing_keywords(text).replace('\u{a0}', "~");
        assert_eq!(shown("Closes #1, fixing:  a/b#2"), "Closes~#1, fixing:~ a/b#2");
        assert_eq!(shown("fixes resolved issues  OPS-7"), "fixes resolved~issues  OPS-7");
        assert_eq!(
            shown("implements https://git.test/a/-/issues/3"),
            "implements~https://git.test/a/-/issues/3"
        );
        assert_eq!(shown("Fix the 2 caches"), "Fix the 2 caches");
    }
}
