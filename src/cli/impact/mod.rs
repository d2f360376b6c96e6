//! `claimdesk impact`: what new XRDs and Compositions do to the resources that exist.

mod command;
mod effect;
mod report;

pub use command::{Args, run};
