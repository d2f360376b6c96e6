//! Who is calling: static tokens, OpenID Connect and Backstage.

mod authenticator;
pub mod backstage;
mod claims;
mod discovery;
mod doctor;
mod exchange;
mod id_format;
mod ids;
mod issuer_settings;
mod keys;
mod oidc;
mod secure_channel;
mod settings;
mod token;
mod verified;
mod workloads;

pub use authenticator::Authenticator;
pub use exchange::Grant;
pub use oidc::{SignIn, TOKEN_ENDPOINT};
pub use secure_channel::is_secure_channel;
pub use settings::Settings;
