//! Changing one document of a file, and no other byte.
//!
//! New text is spliced in at the places that the parser reported, so the file is understood
//! exactly as [`read`](super::read) understands it. The result is then read again, and given out only if it
//! holds the data that was asked for.

mod editor;
mod error;
mod lines;
mod matching;
mod members;
mod removal;
#[cfg(test)]
mod tests;
mod update;

pub use self::error::EditError;
pub use self::removal::remove;
pub use self::update::edit;
