//! Who is calling, and how often.

use axum::extract::FromRequestParts;
use axum::http::header;
use axum::http::request::Parts;
use governor::clock::Clock;

use super::App;
use super::audit::Witness;
use crate::model::{Caller, Problem, ProblemKind};

impl FromRequestParts<App> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Problem> {
        let header = parts.headers.get(header::AUTHORIZATION).and_then(|it| it.to_str().ok());
        let (_, token) = header
            .and_then(|it| it.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .ok_or_else(|| {
                Problem::unauthenticated("send the header Authorization: Bearer TOKEN")
            })?;
        let caller = app.authenticator.authenticate(token.trim()).await?;

        if let Some(Witness(slot)) = parts.extensions.get() {
            slot.get_or_init(|| caller.clone());
        }

        app.count_call(&caller)?;
        Ok(caller)
    }
}

impl App {
    pub fn count_call(&self, caller: &Caller) -> Result<(), Problem> {
        if let Some(rate) = &self.rate
            && let Err(refusal) = rate.check_key(&caller.key())
        {
            let kind =
                ProblemKind::TooFast { retry_after: refusal.wait_time_from(rate.clock().now()) };
            return Err(Problem::new(
                kind,
                "rate_limited",
                "you are over the limit of calls a minute",
            ));
        }
        Ok(())
    }
}
