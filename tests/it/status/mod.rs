//! Trees, readiness and drift.
