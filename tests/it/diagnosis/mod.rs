//! Causes, and the sandbox that plays them.
