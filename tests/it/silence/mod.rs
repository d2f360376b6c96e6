//! Whatever is not well says why, and can be found.

mod changes;
mod disk;
mod resources;
