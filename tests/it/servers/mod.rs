//! `claimdesk serve` against real PostgreSQL, Gitea and kube-apiserver.

mod cluster;
mod crossplane;
mod forge;
pub mod gateway;
pub mod gitea;
mod journey;
mod recovery;
pub mod relay;
pub mod world;
