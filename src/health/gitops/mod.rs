//! What Argo CD and Flux say about a commit's way to the cluster.

mod argo;
mod assess;
mod case;
mod coverage;
mod flux;
mod helm;
mod merged;
mod route;
mod survey;
mod sync_delay;
mod sync_fault;
mod tools;

pub use assess::assess_deliverer;
pub use coverage::Files;
pub use merged::Merged;
pub use survey::Survey;
pub use sync_delay::SyncDelay;
pub use sync_fault::{Audience, audience_of};
pub use tools::Tools;

#[cfg(test)]
mod tests;
