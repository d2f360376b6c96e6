//! The real `kustomize` and `helm`, run on a scratch copy of just the files that they need.

mod build;
mod document;
mod error;
mod helm;
mod inputs;
mod job;
mod kustomize;
mod process;
#[cfg(test)]
mod tests;

pub use build::Build;
pub use document::{Document, Output};
pub use error::Error;
pub use inputs::Inputs;
pub use job::Digest;
pub use process::parallelism;
