//! The words that every layer shares: names, requests, phases and problems.

mod approval;
mod audit;
mod change;
mod check;
mod code;
mod cost;
mod event;
mod family;
mod fault;
mod fix;
mod health;
mod json;
mod names;
mod packed;
mod page;
mod phase;
mod principal;
mod problem;
mod progress;
mod request;
mod review;
mod version;

pub use approval::{Approval, PolicyDecision, RequiredApproval};
pub use audit::{AuditAction, AuditEntry, Outcome};
pub use change::{Action, Change, FileChange, Source, digest_of, overlap};
pub use check::{Check, Grade};
pub use code::Code;
pub use cost::{Cost, to_cents};
pub use event::{Event, EventPayload};
pub use family::Child;
pub use fault::{Fault, FieldPath, Step};
pub use fix::{Fix, ReadyManifests};
pub use health::{Baseline, Diagnosis, Health, KnownParts, ObjectRef, Status, WhoActs};
pub use json::{items, split_api_version, text};
pub use names::{Changed, RequestId, ResourceId, Scope, Target, kind_of, product_id};
pub use packed::Packed;
pub use page::{Page, Paging};
pub use phase::Phase;
pub use principal::{Author, Caller, Principal};
pub use problem::{Problem, ProblemKind};
pub use progress::{
    Closing, FileVersions, Obstacle, Progress, Proposal, PullRequest, TimelineEntry, WaitingFor,
};
pub use request::{Request, Revision};
pub use review::{Accounts, BranchRule, CommitStatus, Review};
pub use version::IfMatch;

/// The time, no finer than it is stored, so that a record reads back as it was first shown.
pub fn now() -> jiff::Timestamp {
    let exact = jiff::Timestamp::now();
    exact.round(jiff::Unit::Millisecond).unwrap_or(exact)
}
