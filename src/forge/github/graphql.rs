//! The calls that only GitHub's GraphQL API has.

use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::merge_state::MergeState;
use crate::forge::error::without_addresses;
use crate::forge::rest::{Reply, Rest};
use crate::forge::{Error, Result};
use crate::model::PullNumber;

const MERGE_STATE: &str = include_str!("merge_state.graphql");
const REVIEWS: &str = include_str!("reviews.graphql");
const RULE: &str = include_str!("rule.graphql");
const ENQUEUE: &str = "mutation Enqueue($id: ID!, $head: GitObjectID!) {
  enqueuePullRequest(input: {pullRequestId: $id, expectedHeadOid: $head}) { clientMutationId }
}";
const DEQUEUE: &str = "mutation Dequeue($id: ID!) {
  dequeuePullRequest(input: {id: $id}) { clientMutationId }
}";
const DISABLE_AUTO_MERGE: &str = "mutation DisableAutoMerge($id: ID!) {
  disablePullRequestAutoMerge(input: {pullRequestId: $id}) { clientMutationId }
}";
const DISMISS: &str = "mutation Dismiss($id: ID!, $message: String!) {
  dismissPullRequestReview(input: {pullRequestReviewId: $id, message: $message}) { clientMutationId }
}";

/// GraphQL answers 200 whatever went wrong, and can give data and errors together.
#[derive(Deserialize)]
struct Response {
    #[serde(default)]
    data: Value,
    #[serde(default)]
    errors: Vec<GraphqlError>,
}

#[derive(Deserialize)]
struct GraphqlError {
    r#type: Option<String>,
    message: String,
}

impl Response {
    fn of(rest: &Rest, reply: &Reply) -> Result<Self> {
        let response: Self = reply.json()?;
        let mut kinds = response.errors.iter().filter_map(|it| it.r#type.as_deref());
        if kinds.any(|it| it.starts_with("RATE_LIMIT")) {
            return Err(rest.limited_by(reply));
        }
        Ok(response)
    }

    /// A token that may not read a part gets errors, and the rest all the same.
    fn failure(&self) -> Error {
        self.first_error().map_or(Error::Unreadable, Error::Query)
    }

    fn first_error(&self) -> Option<String> {
        self.errors.first().map(|it| without_addresses(&it.message))
    }
}

pub async fn merge_state(rest: &Rest, number: PullNumber) -> Result<MergeState> {
    let response = query(rest, MERGE_STATE, ("number", number.0.into())).await?;
    MergeState::deserialize(&response.data["repository"]["pullRequest"])
        .map_err(|_| response.failure())
}

pub async fn reviews(rest: &Rest, number: PullNumber) -> Result<Value> {
    let response = query(rest, REVIEWS, ("number", number.0.into())).await?;
    let pull = &response.data["repository"]["pullRequest"];
    if pull["latestOpinionatedReviews"].is_null() {
        Err(response.failure())
    } else {
        Ok(pull.clone())
    }
}

pub async fn rules(rest: &Rest, branch: &str) -> Result<Value> {
    let response = query(rest, RULE, ("branch", format!("refs/heads/{branch}").into())).await?;
    let repository = &response.data["repository"];
    if repository.is_null() { Err(response.failure()) } else { Ok(repository["ref"].clone()) }
}

async fn query(rest: &Rest, query: &str, (name, value): (&str, Value)) -> Result<Response> {
    let variables = json!({"owner": rest.api.owner(), "name": rest.api.name(), name: value});
    let body = json!({"query": query, "variables": variables});
    Response::of(rest, &rest.ask(endpoint(&rest.api.root), body).await?)
}

/// The inner error is GitHub's reason for refusing.
pub async fn enqueue(rest: &Rest, id: &str, head: &str) -> Result<Result<(), String>> {
    mutate(rest, ENQUEUE, json!({"id": id, "head": head})).await
}

pub async fn dequeue(rest: &Rest, id: &str) -> Result<Result<(), String>> {
    mutate(rest, DEQUEUE, json!({"id": id})).await
}

pub async fn disable_auto_merge(rest: &Rest, id: &str) -> Result<Result<(), String>> {
    mutate(rest, DISABLE_AUTO_MERGE, json!({"id": id})).await
}

pub async fn dismiss(rest: &Rest, review: &str, message: &str) -> Result<Result<(), String>> {
    mutate(rest, DISMISS, json!({"id": review, "message": message})).await
}

async fn mutate(rest: &Rest, query: &str, variables: Value) -> Result<Result<(), String>> {
    let body = json!({"query": query, "variables": variables});
    let reply = rest.write(Method::POST, endpoint(&rest.api.root), Some(body)).await?;
    let response = Response::of(rest, &reply)?;
    match response.first_error() {
        None => Ok(Ok(())),
        // One with no type is a fault of GitHub's own, such as a timeout.
        Some(fault) if response.errors.iter().all(|it| it.r#type.is_none()) => {
            Err(Error::Query(fault))
        }
        Some(reason) => Ok(Err(reason)),
    }
}

fn endpoint(api: &Url) -> Url {
    let mut url = api.clone();
    url.set_path(&format!("{}/graphql", api.path().trim_end_matches('/').trim_end_matches("/v3")));
    url
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_endpoint_lies_beside_the_rest_api() {
        let beside = |api: &str| endpoint(&api.parse().unwrap()).to_string();
        assert_eq!(beside("https://api.github.com"), "https://api.github.com/graphql");
        assert_eq!(beside("https://git.test/api/v3/"), "https://git.test/api/graphql");
    }
}
