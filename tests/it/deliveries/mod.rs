//! Repositories that are rendered before they are applied: overlays, Flux, Argo CD and Helm.

mod failures;
mod findings;
mod passed_on;
mod programs;
mod proofs;
mod property;
pub mod site;
pub mod small;
