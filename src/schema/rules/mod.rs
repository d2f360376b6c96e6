//! `x-kubernetes-validations`: the CEL rules of a schema.

mod convert;
mod read;
mod run;

pub use self::read::read;
pub use self::run::check;
