//! Problems as RFC 9457 bodies. This is the one place that knows their statuses.

use std::time::Duration;

use axum::Json;
use axum::extract::Request;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use crate::model::{Code, Fault, Problem, ProblemKind};

const PROBLEM_JSON: &str = "application/problem+json";
const PAUSE_WHEN_UNAVAILABLE: Duration = Duration::from_secs(5);

/// Why a call was refused, as RFC 9457 describes it.
#[derive(Serialize, ToSchema)]
#[schema(as = Problem)]
pub struct ProblemBody {
    /// Always `about:blank`: `code` tells problems apart.
    r#type: &'static str,
    title: &'static str,
    status: u16,
    /// A stable word for programs, such as `name_taken`.
    #[schema(value_type = String)]
    code: Code,
    detail: String,
    /// Every fault in the input.
    errors: Vec<Fault>,
}

impl IntoResponse for Problem {
    fn into_response(mut self) -> Response {
        let (status, retry_after) = match self.kind {
            ProblemKind::Unreadable => (StatusCode::BAD_REQUEST, None),
            ProblemKind::Unauthenticated => (StatusCode::UNAUTHORIZED, None),
            ProblemKind::Forbidden => (StatusCode::FORBIDDEN, None),
            ProblemKind::NotFound => (StatusCode::NOT_FOUND, None),
            ProblemKind::Conflict => (StatusCode::CONFLICT, None),
            ProblemKind::Outdated => (StatusCode::PRECONDITION_FAILED, None),
            ProblemKind::TooLarge => (StatusCode::PAYLOAD_TOO_LARGE, None),
            ProblemKind::Invalid => (StatusCode::UNPROCESSABLE_ENTITY, None),
            ProblemKind::TooFast { retry_after } => {
                (StatusCode::TOO_MANY_REQUESTS, Some(retry_after))
            }
            ProblemKind::Unavailable => {
                (StatusCode::SERVICE_UNAVAILABLE, Some(PAUSE_WHEN_UNAVAILABLE))
            }
        };
        let mut response =
            reply(status, self.code, self.detail.clone(), std::mem::take(&mut self.errors));
        response.extensions_mut().insert(self);
        let headers = response.headers_mut();
        if let Some(pause) = retry_after {
            headers.insert(header::RETRY_AFTER, (pause.as_secs() + 1).into());
        }
        if status == StatusCode::UNAUTHORIZED {
            headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        // The rest of the body is not read, so no other call can follow it.
        if status == StatusCode::PAYLOAD_TOO_LARGE {
            headers.insert(header::CONNECTION, HeaderValue::from_static("close"));
        }
        response
    }
}

fn reply(status: StatusCode, code: Code, detail: String, errors: Vec<Fault>) -> Response {
    let title = status.canonical_reason().unwrap_or_default();
    let body =
        ProblemBody { r#type: "about:blank", title, status: status.as_u16(), code, detail, errors };
    (status, Json(body)).into_response()
}

/// Gives the errors of axum and tower-http our body too, and settles its content type.
pub async fn make_uniform(request: Request, next: Next) -> Response {
    let mut accepted = request.headers().get_all(header::ACCEPT).iter();
    let accepts_problems = accepted.any(|it| it.to_str().is_ok_and(|it| it.contains(PROBLEM_JSON)));
    let mut response = next.run(request).await;
    if response.status() < StatusCode::BAD_REQUEST {
        return response;
    }
    if response.headers().get(header::CONTENT_TYPE).is_none_or(|it| it != "application/json") {
        response = restate(response).await;
    }
    // Not by default, because Backstage's HTTP action parses only application/json.
    if accepts_problems {
        response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(PROBLEM_JSON));
    }
    response
}

async fn restate(response: Response) -> Response {
    let plain =
        |status, code: Code, detail: &str| reply(status, code, detail.to_owned(), Vec::new());
    match response.status() {
        StatusCode::NOT_FOUND => {
            Problem::not_found("there is no such route; /docs lists them").into_response()
        }
        StatusCode::SERVICE_UNAVAILABLE => {
            Problem::unavailable("the call took too long").into_response()
        }
        status @ StatusCode::METHOD_NOT_ALLOWED => {
            plain(status, Code::MethodNotAllowed, "the route does not take this method")
        }
        status if status.is_server_error() => {
            plain(status, Code::Internal, "a fault of ours; the log has it under the x-request-id")
        }
        status => {
            let text =
                axum::body::to_bytes(response.into_body(), 1 << 16).await.unwrap_or_default();
            plain(status, Code::BadParameter, &String::from_utf8_lossy(&text))
        }
    }
}
