//! What a change would do.

pub mod edit;
