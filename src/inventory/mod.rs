//! Git and the clusters side by side: what is wanted and what exists, under one set of names.

mod branch;
mod changes;
mod directory;
mod history;
mod identity;
mod layout;
mod object;
mod renderer;
mod rendering;
mod resource;
mod route;
mod snapshot;
mod sources;
mod sync;
mod sync_faults;
#[cfg(test)]
mod tests;
mod undelivered;
mod update;

pub use branch::BaseBranch;
pub use changes::received;
pub use directory::{Cohort, Cohorts, Directory, Members};
pub use history::{Bookmark, Version};
pub use identity::Manifest;
pub use layout::Layout;
pub use object::Object;
pub use rendering::Failure;
pub use resource::{Resource, with_namespace};
pub use route::Unit;
pub use snapshot::{RenderFailure, Snapshot};
pub use sources::Inventory;
pub use undelivered::follow_undelivered;
pub use update::{Difference, Update};
