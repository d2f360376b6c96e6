//! What a change will do to a resource's parts, worked out as Crossplane would.
//!
//! A `Pipeline` runs a Composition's functions once. `stages` runs it again and again, on a `World`
//! in which each new part has become ready. `compare` does that for the old spec and then for the
//! new one, and lists the difference. All that lies outside is reached through a [`Host`].

mod compare;
mod composite;
mod fields;
mod host;
mod listing;
mod openapi;
mod part;
mod pipeline;
mod protocol;
mod session;
mod stages;
mod stand_ins;
#[cfg(test)]
mod tests;
mod tree;
mod world;

pub use compare::{Refusal, Side, desired_parts, preview};
pub use host::Host;
pub use listing::{SimulatedPart, simulated};
pub use openapi::schema_in;
pub use protocol::{Details, Request, Requirements, Resource, Response, State};
pub use tree::of_deletion;
