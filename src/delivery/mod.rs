//! Deliveries: how folders of a repository reach a control plane.
//!
//! A delivery is a Flux Kustomization or HelmRelease, one source of an Argo CD Application, or an
//! entry of the configuration. This module finds them and says which files each one reads.

mod application_set;
mod argo;
mod candidate;
mod configured;
mod context;
mod declaration;
mod directory;
mod discovery;
mod envsubst;
mod flux;
mod include_chain;
mod kustomization;
pub mod path;
mod pruning;
mod renderer;
mod settings;
mod spec;
#[cfg(test)]
pub(crate) mod tests;
mod title;
mod tree;
mod variables;

pub use configured::Configured;
pub use context::{BranchObject, Context, LiveObjects};
pub use declaration::KINDS;
pub use directory::Directory;
pub use discovery::Deliveries;
pub use include_chain::IncludeChain;
pub use kustomization::{Kustomization, Role, references};
pub use pruning::Pruning;
pub use renderer::{Release, Renderer, Values};
pub use spec::{Definition, Delivery, Origin};
pub use title::title_of;
pub use tree::{Blobs, File, Tree};
pub use variables::{Variables, escape, placeholders};
