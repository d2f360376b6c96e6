//! A control plane as we see it: its catalog, a mirror of each product's objects, and their trees.
//!
//! All that it takes is get, list and watch. Nothing here writes to a cluster.

mod api_server;
mod control_plane;
mod definitions;
mod gitops;
mod list_watch;
mod mirror;
mod reads;
mod rights;
mod source;
mod trees;
mod usages;
mod versions;

pub use api_server::ApiServer;
pub use control_plane::{ControlPlane, NamespaceState};
pub use definitions::follow_definitions;
pub use mirror::{Mirror, WatchState};
pub use rights::RightsProbe;
pub use source::{Kind, Served, Source, WatchError, WatchEvent};
pub use trees::{Report, Update};
pub use versions::has_reached;
