//! What every handler can ask for.

use std::sync::Arc;

use utoipa::openapi::OpenApi;

use super::rate::Rates;
use crate::api::backstage::Portal;
use crate::auth::Authenticator;
use crate::service::Service;

#[derive(Clone)]
pub struct App {
    pub service: Arc<Service>,
    pub authenticator: Arc<Authenticator>,
    pub portal: Arc<Portal>,
    pub rates: Arc<Rates>,
    pub openapi: Arc<OpenApi>,
    /// With no slash at its end.
    pub public_url: Arc<str>,
}
