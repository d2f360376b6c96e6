//! Planning, submitting, reading and deciding on requests.

mod decisions;
mod planning;
mod reading;
mod saving;
mod submitting;

pub use decisions::Decisions;
pub use planning::{Plans, Previews};
pub use reading::{Milestone, Requests};
pub use saving::Saver;
pub use submitting::{LONGEST_KEY, Submissions, Submitted};
