//! CEL as Kubernetes offers it to CRDs.
//!
//! The `cel` crate parses. Evaluation is ours, because the crate's cannot be stopped after a number
//! of steps, and cannot tell a rule that fails from one that uses something it lacks.

mod convert;
mod eval;
mod expression;
mod library;
mod meter;
mod syntax;
mod value;

use self::eval::Evaluator;
pub use self::expression::{Expression, Input};
pub use self::meter::Meter;
use self::syntax::Expr;
pub use self::value::Val;
use super::node::Node;

/// Why an expression has no value.
#[derive(Debug, Clone, PartialEq)]
pub enum Halt {
    /// It fails on the API server too. The text never holds a value from the object.
    Error(String),
    /// The API server may well have an answer, but we lack what is named here.
    Unsupported(String),
    OutOfSteps,
}

pub type Outcome<T = Val> = Result<T, Halt>;

fn error(message: impl Into<String>) -> Halt {
    Halt::Error(message.into())
}

/// An expression over `self` and `oldSelf`.
#[derive(Debug)]
pub struct Program {
    expr: Expr,
    pub uses_old_self: bool,
    /// The first thing in it that we cannot evaluate.
    lacks: Option<String>,
}

impl Program {
    /// `node` is the schema of `self`. The error says why the API server would refuse the source.
    pub fn compile(source: &str, node: &Node) -> Result<Self, String> {
        syntax::compile(source, &["self", "oldSelf"], Some(node))
    }

    pub fn run(&self, this: &Val, old: Option<&Val>, meter: &mut Meter) -> Outcome {
        meter.start_expression();
        let variables = vec![this.clone(), old.cloned().unwrap_or(Val::Unreadable)];
        Evaluator::new(variables, meter).eval(&self.expr)
    }
}
