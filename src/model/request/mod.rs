//! A request, and the one way in which it changes: [`Request::apply`].

mod apply;
mod approving;
mod change_status;
mod event;
mod family;
mod record;
mod revision;
mod state;
mod submit;
#[cfg(test)]
mod tests;
mod timeline;

pub use change_status::ChangeStatus;
pub use event::{Alteration, Amendment, Commit, Repreview, RequestEvent};
pub use record::{Request, RequestRecord, TimelineEntry};
pub use revision::Revision;
pub use state::{
    Child, Closing, Ending, InReview, Merged, Parent, Queued, Rollout, State, Unmerged,
};
