//! One change, from naming its resource to knowing all that is wrong with it.

mod delete;
mod draft;
mod judge;
mod steps;
mod write;

pub use draft::Asking;
