//! An example spec for any schema.

mod limits;
mod search;
mod text;
mod values;

pub use search::spec;
