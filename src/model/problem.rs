//! Why a call was refused. Each interface turns a problem into its own wire format.

use std::time::Duration;

use super::{Code, Fault, ResourceId};

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{detail}")]
pub struct Problem {
    pub kind: ProblemKind,
    pub code: Code,
    pub detail: String,
    pub errors: Vec<Fault>,
    /// What was asked for, as far as that is known. It is for the audit log.
    pub resources: Vec<ResourceId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ProblemKind {
    Unreadable,
    Unauthenticated,
    Forbidden,
    NotFound,
    Conflict,
    /// What the caller read has changed since.
    Outdated,
    TooLarge,
    Invalid,
    TooFast {
        retry_after: Duration,
    },
    /// Something that we depend on is away. The same call may work later.
    Unavailable,
}

impl Problem {
    /// Nobody reads further, and a reply should not dwarf the body that it answers.
    pub const MOST_FAULTS: usize = 500;

    pub fn new(kind: ProblemKind, code: Code, detail: impl Into<String>) -> Self {
        let (errors, resources) = Default::default();
        Self { kind, code, detail: detail.into(), errors, resources }
    }

    /// A problem that is told by its faults.
    pub fn of(kind: ProblemKind, code: Code, mut errors: Vec<Fault>) -> Self {
        errors.truncate(Self::MOST_FAULTS);
        const FAULTS_IN_DETAIL: usize = 3;
        let mut told: Vec<_> = errors.iter().take(FAULTS_IN_DETAIL).map(Fault::to_string).collect();
        if errors.len() > told.len() {
            told.push(format!("and {} more", errors.len() - told.len()));
        }
        Self { errors, ..Self::new(kind, code, told.join("; ")) }
    }

    /// A problem with a single fault, whose code it shares.
    pub fn about(kind: ProblemKind, fault: Fault) -> Self {
        Self::of(kind, fault.code, vec![fault])
    }

    pub fn invalid(errors: Vec<Fault>) -> Self {
        Self::of(ProblemKind::Invalid, Code::Invalid, errors)
    }

    pub fn bad_parameter(name: &str, message: impl Into<String>) -> Self {
        Self::about(ProblemKind::Unreadable, Fault::new(name, Code::BadParameter, message))
    }

    pub fn unauthenticated(detail: impl Into<String>) -> Self {
        Self::new(ProblemKind::Unauthenticated, Code::Unauthenticated, detail)
    }

    pub fn forbidden(detail: impl Into<String>) -> Self {
        Self::new(ProblemKind::Forbidden, Code::Forbidden, detail)
    }

    pub fn not_found(detail: impl Into<String>) -> Self {
        Self::new(ProblemKind::NotFound, Code::NotFound, detail)
    }

    pub fn unavailable(detail: impl Into<String>) -> Self {
        Self::new(ProblemKind::Unavailable, Code::Unavailable, detail)
    }

    /// Whether the service's own submit, so refused, is only to be tried again.
    pub fn may_pass(&self) -> bool {
        self.code == Code::ChangePending
            || matches!(
                self.kind,
                ProblemKind::Unavailable | ProblemKind::Outdated | ProblemKind::TooFast { .. }
            )
    }

    /// The same problem with each fault rewritten.
    pub fn map_faults(self, rewrite: impl FnMut(Fault) -> Fault) -> Self {
        if self.errors.is_empty() {
            return self;
        }
        let errors = self.errors.into_iter().map(rewrite).collect();
        Self { resources: self.resources, ..Self::of(self.kind, self.code, errors) }
    }
}

impl From<Fault> for Problem {
    fn from(fault: Fault) -> Self {
        Self::invalid(vec![fault])
    }
}
