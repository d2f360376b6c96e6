//! A request's jobs. `lifecycle` decides what they do, and these files carry that out.

mod blockers;
mod commands;
mod comment;
mod confirm;
mod context;
mod describe;
mod foreign;
mod merged;
mod parts;
mod progress;
mod queries;
mod rollout;
mod run;

pub use context::RequestWorker;
pub use parts::recall_rollouts;
