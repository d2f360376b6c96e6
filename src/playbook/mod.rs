//! Playbooks: for a diagnosis, the change that should mend it. They only propose. What they
//! propose is an ordinary request, and nothing here or elsewhere patches a cluster.

mod assign;
mod attempts;
mod case;
mod definition;
mod read;
mod remedy;
mod replace;
#[cfg(test)]
mod tests;

pub use attempts::{Attempt, Verdict};
pub use case::Case;
pub use definition::{Mode, Playbook, Playbooks};
