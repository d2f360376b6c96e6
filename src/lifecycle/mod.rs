//! What a request needs next, as a pure function: [`decide`].
//!
//! The worker runs a request's job as a loop. It asks `decide` for one [`Action`], carries that
//! out, adds what came of it to the [`Facts`], and asks again, until the answer is to sleep.
//! `decide` starts from the top each time and names the first thing that is missing. So a run
//! that is cut off anywhere loses only its facts, and the next run gathers them again.

mod action;
mod case;
mod decide;
mod facts;
mod merging;
mod policies;
mod previews;
mod pull;
mod push;
mod repair;
mod review;
mod rollout;
mod status;
#[cfg(test)]
mod tests;
mod waiting;

pub use action::{Action, Command, Query, Sleep, Wake};
pub use decide::{MOST_ACTIONS, decide};
pub use facts::{
    Blocker, Draft, Fact, Facts, Failure, Lookup, Merger, Progress, Rollouts, Setting, Stage, Turn,
};
