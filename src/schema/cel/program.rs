//! The expression of a validation rule, ready to run.

use super::eval::Evaluator;
use super::meter::Meter;
use super::syntax::{self, Compiled, Expr, Type};
use super::value::{Outcome, Val};

/// An expression over `self` and `oldSelf`.
#[derive(Debug)]
pub struct Program {
    expr: Expr,
    pub uses_old_self: bool,
}

impl Program {
    /// The error says why the API server would refuse the source.
    pub fn compile(source: &str, self_type: &dyn Type) -> Result<Self, String> {
        let Compiled { expr, uses_old_self, .. } =
            syntax::compile(source, &["self", "oldSelf"], Some(self_type))?;
        Ok(Self { expr, uses_old_self })
    }

    pub fn run(&self, this: &Val, old: Option<&Val>, meter: &mut Meter) -> Outcome {
        meter.start_expression();
        let variables = vec![this.clone(), old.cloned().unwrap_or(Val::Unreadable)];
        Evaluator::new(variables, meter).eval(&self.expr)
    }
}
