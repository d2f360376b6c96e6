//! CEL as Kubernetes offers it to CRDs.
//!
//! The `cel` crate parses. Evaluation is ours, because the crate's cannot be stopped after a number
//! of steps, and cannot tell a rule that fails from one that uses something it lacks.

mod error;
mod escaping;
mod eval;
mod expression;
mod library;
mod meter;
mod program;
mod quantity;
mod syntax;
mod value;

pub use self::error::EvalError;
use self::error::error;
pub use self::escaping::{needs_escaping, unescape};
pub use self::expression::{Expression, Input};
pub use self::meter::Meter;
pub use self::program::Program;
pub use self::syntax::Type;
pub use self::value::{Key, Map, Order, Origin, Outcome, Val};
