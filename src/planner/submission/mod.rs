//! What a caller asks for.

mod amendment;
mod body;
mod input;

pub use amendment::size_of_request;
pub use body::RequestBody;
pub use input::{ChangeInput, Defaults, PartInput, Submission, check_reason};
