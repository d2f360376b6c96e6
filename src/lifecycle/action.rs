//! What the worker can be told to do.

use std::time::Duration;

use jiff::Timestamp;

use crate::model::{CommitStatus, PullNumber, RequestEvent};

#[derive(Debug)]
pub enum Action {
    /// Find something out.
    Read(Query),
    /// Change something outside the request. Each command can safely be repeated.
    Run(Command),
    Apply(Box<RequestEvent>),
    /// Store the request now, because what follows must not happen without it.
    Save,
    /// Store the request, and end the run.
    Sleep(Sleep),
}

/// Each is answered by the [`Fact`](super::Fact) of the same name, which says what it is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Query {
    Parts,
    Blockers,
    Policies,
    Previews,
    /// A reading from `since` or later will do.
    BranchRule {
        since: Timestamp,
    },
    Pull,
    Reviews {
        number: PullNumber,
    },
    /// From what we last saw of Git.
    Draft,
    /// After a fetch.
    FreshDraft,
    OlderRival,
    Landed,
    HeadInBase,
    GitChanged,
    Merger {
        commit: Option<String>,
    },
    Rollouts,
    Successors,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Command {
    /// Commit the fresh draft, and keep the commit to ourselves for now.
    Commit,
    /// Push the request's proposal.
    Push,
    OpenPull,
    Describe {
        number: PullNumber,
    },
    PostStatus {
        number: PullNumber,
        head: String,
        status: CommitStatus,
    },
    /// Take it out of the forge's merge queue.
    Withdraw {
        number: PullNumber,
    },
    /// Take back all that could merge the head: our status, the queue, auto-merge and the reviews.
    Revoke {
        number: PullNumber,
        head: String,
        status: CommitStatus,
        why: Revocation,
    },
    /// Join our merge queue, or stay in it.
    TakeTurn,
    /// Fail unless the stored request is still the one that this run has read.
    ConfirmVersion,
    Merge {
        number: PullNumber,
        head: String,
    },
    Close {
        number: PullNumber,
    },
}

/// Why what was approved on the forge no longer counts, in the words that the forge shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
pub enum Revocation {
    #[strum(serialize = "The request was amended")]
    Amended,
    #[strum(serialize = "A policy wants an approval in Claimdesk")]
    ApprovalRequired,
    #[strum(serialize = "A policy denies the request")]
    Denied,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sleep {
    pub wake: Wake,
    /// It keeps its place in our merge queue.
    pub keeps_turn: bool,
}

/// When the next run is due. A change that concerns the request always brings that forward.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wake {
    OnChange,
    After(Duration),
    /// The run has failed. It backs off, unless it has been told when to come back.
    Retry(Option<Duration>),
}

impl Wake {
    pub const AT_ONCE: Self = Self::After(Duration::ZERO);
    /// Covers a wake that was lost while the database was away, and obstacles that time out.
    pub const RECHECK: Self = Self::After(Duration::from_secs(60));
}

impl From<Wake> for Sleep {
    fn from(wake: Wake) -> Self {
        Self { wake, keeps_turn: false }
    }
}
