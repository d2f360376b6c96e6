//! Callers who come from Backstage.

mod names;
mod people;
mod settings;
mod tokens;

pub use names::{CATALOG_GROUP, GroupNames, Reference};
pub use settings::Settings;
pub use tokens::Backstage;
