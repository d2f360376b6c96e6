//! Manifests as text: reading what people send, and writing what a person would have written.
//!
//! A manifest in Git reaches the cluster through kubectl's YAML reader (which Argo CD shares) or
//! through kustomize's (which Flux shares), and the two differ. What is written here means the
//! same to both.

mod dialect;
mod diff;
mod document;
mod edit;
mod error;
mod fields;
mod file_names;
mod hazard;
mod json;
mod live;
mod node;
mod portability;
mod position;
mod scalar;
mod settings;
mod size;
mod skim;
mod source;
#[cfg(test)]
mod tests;
mod undo;
mod write;
mod yaml;

pub use diff::diff;
pub use document::{Document, read, read_embedded, read_json, read_portable, read_within};
pub use edit::{EditError, edit, remove};
pub use error::ReadError;
pub use fields::{Difference, carry_over, differences, is_same_object, object_differences};
pub use file_names::KUSTOMIZATION_FILES;
pub use hazard::{
    invites_substitution, is_shielded, shield_from_substitution, unshielded, unwritable,
};
pub use live::{is_live, strip_server_fields};
pub use portability::Rewrite;
pub use position::Position;
pub use settings::{read_items, settings};
pub use size::{MAX_DEPTH, Size};
pub use skim::is_plain_data;
pub use source::check_length;
pub use undo::undo;
pub use write::write;
