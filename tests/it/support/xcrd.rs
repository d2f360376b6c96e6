//! A stand-in for Crossplane's CRD generation, for tests that need an XRD's kinds on the real API
//! server. It is the generator that the catalog itself uses.

#[path = "../../../src/catalog/xcrd.rs"]
mod generator;

pub use generator::crds_of;
