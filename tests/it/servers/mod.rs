//! `claimdesk serve` against real PostgreSQL, Gitea and kube-apiserver.

mod cluster;
mod forge;
mod gateway;
mod gitea;
mod journey;
mod recovery;
mod relay;
mod world;
