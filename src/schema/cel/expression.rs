//! Expressions over plain JSON, for policies and prices.

use std::sync::Arc;

use serde_json::Value;

use super::eval::Evaluator;
use super::syntax::{self, Expr};
use super::value::{Key, Map};
use super::{EvalError, Meter, Val};

#[derive(Debug)]
pub struct Expression(Expr);

/// A variable's value. It is cheap to clone.
#[derive(Debug, Clone)]
pub struct Input(Val);

impl Expression {
    /// Unlike an XRD's rule, it has no API server to be left to, so what we lack is refused here.
    pub fn compile(source: &str, variables: &[&str]) -> Result<Self, String> {
        let compiled = syntax::compile(source, variables, None)?;
        match compiled.lacks {
            Some(what) => Err(format!("{what} is not known")),
            None => Ok(Self(compiled.expr)),
        }
    }

    /// `inputs` are in the order of the variables. An error never holds a value of theirs.
    pub fn test(&self, inputs: &[Input]) -> Result<bool, String> {
        match self.run(inputs)? {
            Val::Bool(answer) => Ok(answer),
            other => Err(wrong_type(&other, "true or false")),
        }
    }

    pub fn number(&self, inputs: &[Input]) -> Result<f64, String> {
        match self.run(inputs)? {
            Val::Double(number) => Ok(number),
            Val::Int(number) => Ok(number as f64),
            other => Err(wrong_type(&other, "a number")),
        }
    }

    pub fn text(&self, inputs: &[Input]) -> Result<String, String> {
        match self.run(inputs)? {
            Val::Text(text) => Ok(text.to_string()),
            other => Err(wrong_type(&other, "a string")),
        }
    }

    fn run(&self, inputs: &[Input]) -> Result<Val, String> {
        let variables = inputs.iter().map(|it| it.0.clone()).collect();
        Evaluator::new(variables, &mut Meter::default()).eval(&self.0).map_err(
            |error| match error {
                EvalError::Failed(why) => why,
                EvalError::Unsupported(what) => format!("it needs {what}"),
                EvalError::OutOfSteps => {
                    format!("it takes more than {} steps", Meter::STEPS_PER_RULE)
                }
            },
        )
    }
}

fn wrong_type(found: &Val, wanted: &str) -> String {
    format!("it gives {}, not {wanted}", found.type_name())
}

impl Input {
    /// Whole numbers become doubles too, since CEL does no arithmetic across the two.
    pub fn with_doubles(value: &Value) -> Self {
        Self(convert(value, true))
    }
}

impl From<&Value> for Input {
    fn from(value: &Value) -> Self {
        Self(convert(value, false))
    }
}

fn convert(value: &Value, all_doubles: bool) -> Val {
    match value {
        Value::Null => Val::Null,
        Value::Bool(flag) => Val::Bool(*flag),
        Value::Number(number) => match number.as_i64().filter(|_| !all_doubles) {
            Some(whole) => Val::Int(whole),
            None => number.as_f64().map_or(Val::Unreadable, Val::Double),
        },
        Value::String(text) => Val::text(text.as_str()),
        Value::Array(items) => Val::list(items.iter().map(|it| convert(it, all_doubles))),
        Value::Object(fields) => {
            let entries = fields.iter().map(|(key, value)| {
                let name: Arc<str> = key.as_str().into();
                (Key::Text(name.clone()), (Val::Text(name), convert(value, all_doubles)))
            });
            Val::Map(Arc::new(Map { entries: entries.collect(), ..Map::default() }))
        }
    }
}
