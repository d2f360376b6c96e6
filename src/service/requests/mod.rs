//! Planning, submitting, reading and deciding on requests.

mod decisions;
mod planning;
mod reading;
mod saving;
mod submitting;

pub use decisions::Decisions;
pub(super) use planning::CheckedPlan;
pub use planning::{Plans, Previews};
pub use reading::{Milestone, Requests};
pub(super) use saving::ATTEMPTS;
pub use saving::Saver;
pub(super) use submitting::key_reused;
pub use submitting::{LONGEST_KEY, Submissions, Submitted};
