//! A proxy between the service and the real Gitea, which can spoil the call that opens a pull request.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::extract::Request;
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use parking_lot::Mutex;

use crate::support::serve_on_loopback;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Fault {
    #[default]
    None,
    /// The call does not reach Gitea.
    Refuse,
    /// Gitea opens the pull request, and its answer never comes.
    LoseReply,
}

#[derive(Default)]
pub struct Gateway {
    pub fault: Mutex<Fault>,
    opened: AtomicUsize,
}

impl Gateway {
    /// Gives the gateway and its address.
    pub async fn start(gitea: &str) -> (Arc<Self>, String) {
        let gateway = Arc::<Self>::default();
        let (shared, gitea) = (gateway.clone(), gitea.to_owned());
        let url = serve_on_loopback(|_| {
            Router::new().fallback(async move |call: Request| shared.pass_on(&gitea, call).await)
        });
        (gateway, url.await)
    }

    /// How many calls to open a pull request Gitea has answered.
    pub fn opened(&self) -> usize {
        self.opened.load(Ordering::SeqCst)
    }

    async fn pass_on(&self, gitea: &str, call: Request) -> Response {
        let opens = call.method() == Method::POST && call.uri().path().ends_with("/pulls");
        let fault = if opens { *self.fault.lock() } else { Fault::None };
        if fault == Fault::Refuse {
            return StatusCode::BAD_GATEWAY.into_response();
        }
        let (mut head, body) = call.into_parts();
        head.headers.remove(header::TRANSFER_ENCODING);
        let Ok(body) = axum::body::to_bytes(body, usize::MAX).await else {
            return StatusCode::BAD_REQUEST.into_response();
        };
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        let passed = client
            .request(head.method, format!("{gitea}{}", head.uri))
            .headers(head.headers)
            .body(body);
        let reply = passed.send().await.unwrap();
        self.opened.fetch_add(opens.into(), Ordering::SeqCst);
        if fault == Fault::LoseReply {
            std::future::pending::<()>().await;
        }
        let (status, mut headers) = (reply.status(), reply.headers().clone());
        headers.remove(header::TRANSFER_ENCODING);
        (status, headers, reply.bytes().await.unwrap()).into_response()
    }
}
