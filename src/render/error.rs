//! Why something does not render.

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The files are at fault. It may quote any of them.
    #[error("{0}")]
    Refused(String),
    #[error("it takes the program {0}, which is not on the PATH")]
    NotInstalled(&'static str),
    /// It may go better another time.
    #[error("{0}")]
    Interrupted(String),
}

pub(super) fn refused(why: impl ToString) -> Error {
    Error::Refused(why.to_string())
}
