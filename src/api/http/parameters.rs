//! Refuses a query parameter that the OpenAPI document does not list for the route. Ignoring
//! `?dryRun=true` would submit, and ignoring a misspelt `controlPlane` would submit elsewhere.

use std::sync::LazyLock;

use axum::extract::{MatchedPath, Request};
use axum::middleware::Next;
use axum::response::Response;
use serde_json::Value;

use crate::model::{Code, Fault, FieldPath, Problem, ProblemKind};

static DOCUMENT: LazyLock<Value> =
    LazyLock::new(|| serde_json::to_value(super::document()).unwrap_or_default());

pub async fn refuse_unknown(
    route: MatchedPath,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let method = request.method().as_str().to_lowercase();
    if let Some(query) = request.uri().query()
        && let Some(listed) = DOCUMENT["paths"][route.as_str()][method]["parameters"].as_array()
    {
        let known =
            || listed.iter().filter(|it| it["in"] == "query").filter_map(|it| it["name"].as_str());
        let mut given = url::form_urlencoded::parse(query.as_bytes()).map(|(name, _)| name);
        if let Some(name) = given.find(|name| known().all(|it| it != name)) {
            let fault = Fault::new(
                FieldPath::root().key(&name),
                Code::BadParameter,
                "is no parameter of this route",
            );
            return Err(Problem::about(ProblemKind::Unreadable, fault.suggesting(&name, known())));
        }
    }
    Ok(next.run(request).await)
}
