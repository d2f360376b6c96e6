//! What a caller asks for.

mod amendment;
mod body;
mod input;
mod revert;
mod verb;

pub use amendment::size_of_request;
pub use body::{Origin, RequestBody};
pub use input::{ChangeInput, Defaults, MOST_CHANGES, PartInput, Submission, check_reason};
pub use verb::Verb;
