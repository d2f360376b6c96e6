//! Self-service infrastructure for Crossplane.

mod model;
