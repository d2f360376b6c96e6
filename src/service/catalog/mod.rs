//! What can be requested.

mod intents;
mod products;

pub use intents::Intent;
pub use products::{Offer, Products};
