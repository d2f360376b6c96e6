//! Our one comment on a pull request.

use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::rest::{Rest, Route};
use super::{Error, Result};
use crate::model::PullNumber;

/// Hidden when the comment is shown.
const MARKER: &str = "<!-- claimdesk -->";

/// A pull request's comments.
pub struct Comments<'a> {
    pub rest: &'a Rest,
    pub list: Url,
    /// A comment's address, less its id.
    pub each: Url,
    pub edit: Method,
    /// The field of a comment that holds its author, and the field of that with the name.
    pub author: (&'a str, &'a str),
}

impl<'a> Comments<'a> {
    /// As GitHub and Gitea have them, where a pull request is also an issue.
    pub fn of_issue(rest: &'a Rest, number: PullNumber) -> Self {
        let issues = rest.repos().at("issues");
        let (list, each) = (issues.at(number).at("comments"), issues.at("comments"));
        Self { rest, list, each, edit: Method::PATCH, author: ("user", "login") }
    }

    pub async fn set_ours(&self, known: Option<u64>, text: &str) -> Result<u64> {
        #[derive(Deserialize)]
        struct Made {
            id: u64,
        }

        let body = json!({"body": format!("{}\n\n{MARKER}", text.trim_end())});
        if let Some(id) = known {
            match self.rewrite(id, &body).await {
                // It was deleted, or we have been given another account since.
                Err(Error::Refused { status: 403 | 404, .. }) => {}
                edited => return edited,
            }
        }
        if let Some(id) = self.find_ours().await? {
            return self.rewrite(id, &body).await;
        }
        Ok(self.rest.write(Method::POST, self.list.clone(), Some(body)).await?.json::<Made>()?.id)
    }

    async fn rewrite(&self, id: u64, body: &Value) -> Result<u64> {
        self.rest.write(self.edit.clone(), self.each.at(id), Some(body.clone())).await.map(|_| id)
    }

    async fn find_ours(&self) -> Result<Option<u64>> {
        let list = self.list.clone().with(&[("per_page", "100")]);
        let mut marked: Vec<Value> = self.rest.get_all(list).await?;
        marked.retain(|it| it["body"].as_str().is_some_and(|it| it.contains(MARKER)));
        if marked.is_empty() {
            return Ok(None);
        }
        let (author, name) = self.author;
        let account = self.rest.account(name).await?;
        Ok(marked.iter().find(|it| it[author][name] == account).and_then(|it| it["id"].as_u64()))
    }
}
