//! Walks an expression.

use std::sync::Arc;

use super::syntax::{Access, Element, Expr, Loop, LoopKind};
use super::value::{Key, Map};
use super::{EvalError, Meter, Outcome, Val, error, library};

/// What the server's expansion of a loop costs for each iteration, and for each item that it collects.
const STEPS_PER_ITERATION: usize = 3;
const STEPS_PER_COLLECTED_ITEM: usize = 9;

pub struct Evaluator<'a> {
    variables: Vec<Val>,
    meter: &'a mut Meter,
}

/// The index or key of one iteration of a loop, and its value.
type Iteration = (Val, Val);

impl<'a> Evaluator<'a> {
    pub fn new(variables: Vec<Val>, meter: &'a mut Meter) -> Self {
        Self { variables, meter }
    }

    pub fn eval(&mut self, expr: &Expr) -> Outcome {
        stacker::maybe_grow(256 << 10, 2 << 20, || match expr {
            Expr::Literal(value) => self.meter.bytes(1).map(|()| value.clone()),
            Expr::Variable(index) => self.meter.steps(1).and(self.variables[*index].read()),
            Expr::Member { of, key, access } => self.member(of, key, *access),
            Expr::List(elements) => self.list(elements),
            Expr::Map(entries) => self.map(entries),
            Expr::Logic { decisive, operands } => {
                decide(*decisive, operands.iter().map(|operand| self.test(operand)))
            }
            Expr::Conditional(operands) => {
                let [condition, then, otherwise] = &**operands;
                let chosen = if self.test(condition)? { then } else { otherwise };
                self.eval(chosen)
            }
            Expr::Fallback { unwraps, operands } => match self.optional(&operands[0])? {
                Some(value) if *unwraps => Ok(value),
                Some(value) => Ok(Val::optional(Some(value))),
                None => self.eval(&operands[1]),
            },
            Expr::Call(function, args) => {
                let args = args.iter().map(|it| self.eval(it)).collect::<Outcome<Vec<_>>>()?;
                function.call(&args, self.meter)
            }
            Expr::Loop(looping) => self.looping(looping),
            Expr::Unsupported(what) => Err(EvalError::Unsupported(what.clone())),
        })
    }

    fn test(&mut self, expr: &Expr) -> Outcome<bool> {
        truth(self.eval(expr)?)
    }

    fn optional(&mut self, expr: &Expr) -> Outcome<Option<Val>> {
        match self.eval(expr)? {
            Val::Optional(value) => value.map(|it| it.read()).transpose(),
            other => Err(mismatch("an optional", &other)),
        }
    }

    /// Once one step of a path is optional, so are all that follow.
    fn member(&mut self, of: &Expr, key_expr: &Expr, access: Access) -> Outcome {
        let (holder, is_optional) = match self.eval(of)? {
            Val::Optional(inner) => (inner.map(|it| it.read()).transpose()?, true),
            holder => (Some(holder), access == Access::Optional),
        };
        let key = self.eval(key_expr)?;
        self.meter.steps(usize::from(access != Access::Presence) + key.bytes() / 100)?;
        let found = match (&holder, key.key()) {
            (None, _) => None,
            (Some(Val::Map(map)), _) => map.find(&key)?,
            (Some(Val::List(items, _)), Some(Key::Whole(index))) => {
                let item = usize::try_from(index).ok().and_then(|index| items.get(index));
                item.map(Val::read).transpose()?
            }
            (Some(_), _) if is_optional || access == Access::Presence => None,
            (Some(other), _) => return Err(mismatch("a list or a map", other)),
        };
        match (found, &holder, key_expr) {
            (found, ..) if access == Access::Presence => Ok(Val::Bool(found.is_some())),
            (found, ..) if is_optional => Ok(Val::optional(found)),
            (Some(value), ..) => Ok(value),
            (None, Some(Val::List(..)), _) => Err(error("index out of bounds")),
            (None, _, Expr::Literal(Val::Text(name))) => Err(error(format!("no such key: {name}"))),
            (None, ..) => Err(error("no such key")),
        }
    }

    fn element(&mut self, element: &Element) -> Outcome<Option<Val>> {
        match element.is_optional {
            true => self.optional(&element.expr),
            false => self.eval(&element.expr).map(Some),
        }
    }

    fn list(&mut self, elements: &[Element]) -> Outcome {
        let items = elements.iter().filter_map(|element| self.element(element).transpose());
        Ok(Val::list(items.collect::<Outcome<Vec<_>>>()?))
    }

    fn map(&mut self, entries: &[(Expr, Element)]) -> Outcome {
        let mut map = Map::default();
        for (key, value) in entries {
            let key = self.eval(key)?;
            self.meter.bytes(key.bytes())?;
            if let Some(value) = self.element(value)? {
                map.insert(key, value)?;
            }
        }
        Ok(Val::Map(Arc::new(map)))
    }

    fn looping(&mut self, looping: &Loop) -> Outcome {
        if let LoopKind::OptMap | LoopKind::OptFlatMap = looping.kind {
            let Some(value) = self.optional(&looping.range)? else {
                return Ok(Val::Optional(None));
            };
            let result = self.within([value], |this| this.eval(&looping.body))?;
            let is_flat = looping.kind == LoopKind::OptFlatMap;
            return Ok(if is_flat { result } else { Val::optional(Some(result)) });
        }
        match self.eval(&looping.range)? {
            Val::List(items, _) => {
                let iterations =
                    items.iter().enumerate().map(|(at, it)| (Val::count(at), it.clone()));
                self.run(looping, iterations)
            }
            Val::Map(map) if looping.has_two_variables => {
                self.run(looping, map.entries.values().cloned())
            }
            Val::Map(map) => {
                self.run(looping, map.entries.values().map(|(key, _)| (key.clone(), key.clone())))
            }
            other => Err(mismatch("a list or a map", &other)),
        }
    }

    fn run(&mut self, looping: &Loop, iterations: impl Iterator<Item = Iteration>) -> Outcome {
        let results = iterations.filter_map(|iteration| {
            let result = self.iteration(looping, &iteration).transpose()?;
            Some(result.map(|result| (iteration, result)))
        });
        if let LoopKind::All | LoopKind::Exists = looping.kind {
            let truths = results.map(|result| truth(result?.1));
            return decide(looping.kind == LoopKind::Exists, truths);
        }
        let results = results.collect::<Outcome<Vec<_>>>()?;
        match looping.kind {
            LoopKind::ExistsOne => Ok(Val::Bool(holding(results)?.len() == 1)),
            LoopKind::Filter => self.collect(holding(results)?),
            LoopKind::SortBy => {
                let keyed = results.into_iter().map(|((_, item), key)| (key, item));
                library::sort_by_keys(keyed.collect(), self.meter)
            }
            LoopKind::ToMap => {
                self.collect_map(results.into_iter().map(|((key, _), it)| (key, it)))
            }
            LoopKind::ToEntries => {
                let maps = results.iter().map(|(_, result)| match result {
                    Val::Map(map) => Ok(map.entries.values().cloned()),
                    other => Err(mismatch("a map", other)),
                });
                self.collect_map(maps.collect::<Outcome<Vec<_>>>()?.into_iter().flatten())
            }
            _ => self.collect(results.into_iter().map(|(_, result)| result).collect()),
        }
    }

    /// The value of the body, or `None` if the loop's condition skips this iteration.
    fn iteration(&mut self, looping: &Loop, (key, value): &Iteration) -> Outcome<Option<Val>> {
        self.meter.steps(STEPS_PER_ITERATION)?;
        let key = looping.has_two_variables.then(|| key.clone());
        self.within(key.into_iter().chain([value.clone()]), |this| match &looping.condition {
            Some(condition) if !this.test(condition)? => Ok(None),
            _ => this.eval(&looping.body).map(Some),
        })
    }

    fn within<T>(
        &mut self,
        variables: impl IntoIterator<Item = Val>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.variables.len();
        self.variables.extend(variables);
        let result = work(self);
        self.variables.truncate(outer);
        result
    }

    fn collect(&mut self, items: Vec<Val>) -> Outcome {
        self.meter.steps(items.len() * STEPS_PER_COLLECTED_ITEM)?;
        Ok(Val::list(items))
    }

    fn collect_map(&mut self, entries: impl Iterator<Item = (Val, Val)>) -> Outcome {
        let mut map = Map::default();
        for (key, value) in entries {
            self.meter.steps(1 + key.bytes() / 100)?;
            if map.find(&key)?.is_some() {
                return Err(error("a key occurs twice in a map"));
            }
            map.insert(key, value)?;
        }
        Ok(Val::Map(Arc::new(map)))
    }
}

/// CEL's `||` and `&&`: a `decisive` operand settles the matter even if another one failed.
fn decide(decisive: bool, operands: impl Iterator<Item = Outcome<bool>>) -> Outcome {
    let mut outcome = Ok(Val::Bool(!decisive));
    for operand in operands {
        match operand {
            Ok(value) if value == decisive => return Ok(Val::Bool(decisive)),
            Err(EvalError::OutOfSteps) => return Err(EvalError::OutOfSteps),
            // What we could not evaluate might have been decisive, so it outranks an error.
            Err(failure @ EvalError::Unsupported(_)) => outcome = Err(failure),
            Err(failure) if outcome.is_ok() => outcome = Err(failure),
            _ => {}
        }
    }
    outcome
}

/// The items for which the body was true.
fn holding(results: Vec<(Iteration, Val)>) -> Outcome<Vec<Val>> {
    let kept = |((_, item), result)| truth(result).map(|it| it.then_some(item)).transpose();
    results.into_iter().filter_map(kept).collect()
}

fn truth(value: Val) -> Outcome<bool> {
    match value {
        Val::Bool(flag) => Ok(flag),
        other => Err(mismatch("a bool", &other)),
    }
}

fn mismatch(wanted: &str, found: &Val) -> EvalError {
    error(format!("{wanted} is needed where there is a value of type {}", found.type_name()))
}
