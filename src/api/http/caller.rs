//! Who is calling, and how often.

use axum::extract::FromRequestParts;
use axum::http::header;
use axum::http::request::Parts;

use super::app::App;
use super::audit::CallerSlot;
use super::connections::Connection;
use crate::model::{Caller, Problem};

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

        if let Some(CallerSlot(slot)) = parts.extensions.get() {
            slot.get_or_init(|| caller.clone());
        }
        if let Some(connection) = parts.extensions.get::<Connection>() {
            connection.belongs_to(&caller.key());
        }
        // For `Body`, which is read within its caller's share.
        parts.extensions.insert(caller.clone());

        app.rates.count_call(&caller)?;
        Ok(caller)
    }
}
