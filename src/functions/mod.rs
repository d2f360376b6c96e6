//! Crossplane's composition functions, called over gRPC.

mod client;
mod convert;
mod structs;
mod wire;

pub use client::Functions;
