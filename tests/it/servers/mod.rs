//! `claimdesk serve` against real PostgreSQL, Gitea and kube-apiserver.

mod cluster;
mod crossplane;
mod crowd;
mod forge;
pub mod gateway;
pub mod gitea;
mod healing;
mod interruptions;
pub mod journey;
mod recovery;
pub mod relay;
mod usages;
pub mod world;
