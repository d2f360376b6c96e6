//! Turns the `cel` crate's syntax tree into one with names resolved and macros as loops.

use std::sync::Arc;

use ::cel::common::ast::{self, CallExpr, EntryExpr, IdedExpr, LiteralValue, operators};

use super::library::{self, Function};
use super::value::Val;
use crate::schema::go::Pattern;

/// cel-go's limits.
const MOST_CHARACTERS: usize = 100_000;
const MOST_DEPTH: u16 = 250;
/// The generated parser recurses through large frames. Pages that it never touches cost nothing.
const PARSER_STACK_BYTES: usize = 128 << 20;

const TYPES: [&str; 15] = [
    "bool",
    "bytes",
    "double",
    "int",
    "list",
    "map",
    "null_type",
    "optional_type",
    "string",
    "type",
    "uint",
    "google.protobuf.Duration",
    "google.protobuf.Timestamp",
    "net.CIDR",
    "net.IP",
];

#[derive(Debug)]
pub enum Expr {
    Literal(Val),
    /// An index into the variables in scope: the program's, then those of the loops.
    Variable(usize),
    Member {
        of: Box<Expr>,
        key: Box<Expr>,
        access: Access,
    },
    List(Vec<Element>),
    Map(Vec<(Expr, Element)>),
    /// `||` if `decisive` is true, `&&` if it is false.
    Logic {
        decisive: bool,
        operands: Box<[Expr; 2]>,
    },
    Conditional(Box<[Expr; 3]>),
    /// `or`, or with `unwraps` `orValue`. The second operand is evaluated only when needed.
    Fallback {
        unwraps: bool,
        operands: Box<[Expr; 2]>,
    },
    /// A receiver is the first argument.
    Call(Function, Vec<Expr>),
    Loop(Box<Loop>),
    Unsupported(String),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Access {
    /// `a.b` and `a[b]`
    Required,
    /// `a.?b` and `a[?b]`
    Optional,
    /// `has(a.b)`
    Presence,
}

#[derive(Debug)]
pub struct Element {
    pub expr: Expr,
    /// Written with `?`, and so left out when it has no value.
    pub is_optional: bool,
}

#[derive(Debug)]
pub struct Loop {
    pub kind: LoopKind,
    pub range: Expr,
    /// Whether the index or key is bound as well as the value.
    pub has_two_variables: bool,
    pub condition: Option<Expr>,
    pub body: Expr,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LoopKind {
    All,
    Exists,
    ExistsOne,
    Filter,
    ToList,
    ToMap,
    ToEntries,
    SortBy,
    OptMap,
    OptFlatMap,
}

/// The declared type of a value, as far as the type check needs it.
pub trait Type {
    /// Whether selecting a member that it lacks is an error at compile time.
    fn is_object(&self) -> bool;

    /// `name` is as the expression spells it.
    fn member(&self, name: &str) -> Option<&dyn Type>;
}

pub struct Compiled {
    pub expr: Expr,
    pub uses_old_self: bool,
    /// The first thing in it that we cannot evaluate.
    pub lacks: Option<String>,
}

type Lowered<T = Expr> = Result<T, String>;

/// With `self_type`, the first two variables are `self` and `oldSelf`.
pub fn compile(
    source: &str,
    variables: &[&str],
    self_type: Option<&dyn Type>,
) -> Lowered<Compiled> {
    if source.chars().count() > MOST_CHARACTERS {
        return Err(format!("it is longer than {MOST_CHARACTERS} characters"));
    }
    stacker::grow(PARSER_STACK_BYTES, || {
        // An environment without macros leaves them as the calls that they look like.
        let parser = ::cel::Env::default().parser().max_recursion_depth(MOST_DEPTH);
        let tree = parser.parse(source).map_err(|found| match found.errors.first() {
            Some(first) => {
                let what = first.msg.split(" expecting {").next().unwrap_or_default();
                format!("{what} at {}:{}", first.pos.0, first.pos.1)
            }
            None => found.to_string(),
        })?;
        let mut lowering =
            Lowering { self_type, scope: variables.to_vec(), uses_old_self: false, lacks: None };
        let expr = lowering.lower(&tree)?;
        Ok(Compiled { expr, uses_old_self: lowering.uses_old_self, lacks: lowering.lacks })
    })
}

struct Lowering<'a> {
    self_type: Option<&'a dyn Type>,
    scope: Vec<&'a str>,
    uses_old_self: bool,
    lacks: Option<String>,
}

impl<'a> Lowering<'a> {
    fn lower(&mut self, tree: &'a IdedExpr) -> Lowered {
        if let Some(name) = self.free_name(tree) {
            if name.starts_with("google.protobuf.") && !TYPES.contains(&name.as_str()) {
                return Ok(self.unsupported(format!("the type {name}"), []));
            }
            let known = TYPES.into_iter().find(|known| *known == name);
            let unknown = || match self.self_type {
                Some(_) => format!("{name} is not declared; a field is written self.{name}"),
                None => format!("{name} is not declared; there are {}", self.scope.join(", ")),
            };
            return known.map(|name| Expr::Literal(Val::Type(name))).ok_or_else(unknown);
        }
        Ok(match &tree.expr {
            ast::Expr::Literal(value) => Expr::Literal(literal(value)),
            ast::Expr::Ident(name) => {
                let index = self.scope.iter().rposition(|it| it == name).unwrap_or_default();
                self.uses_old_self |= index == 1;
                Expr::Variable(index)
            }
            ast::Expr::Select(select) => self.select(select, Access::Required)?,
            ast::Expr::Call(call) => self.call(call)?,
            ast::Expr::List(list) => {
                let elements = list.elements.iter().enumerate();
                let lower = |(at, it)| self.element(it, list.optional_indices.contains(&at));
                Expr::List(elements.map(lower).collect::<Lowered<_>>()?)
            }
            ast::Expr::Map(map) => {
                let entries = map.entries.iter().map(|entry| match &entry.expr {
                    EntryExpr::MapEntry(it) => {
                        Ok((self.lower(&it.key)?, self.element(&it.value, it.optional)?))
                    }
                    EntryExpr::StructField(_) => Err("a map has a field".to_owned()),
                });
                Expr::Map(entries.collect::<Lowered<_>>()?)
            }
            _ => self.unsupported("message literals".to_owned(), [tree]),
        })
    }

    /// The dotted name that `tree` spells, unless it begins with a variable.
    fn free_name(&self, tree: &IdedExpr) -> Option<String> {
        match &tree.expr {
            ast::Expr::Ident(name) if !self.scope.contains(&name.as_str()) => Some(name.clone()),
            ast::Expr::Select(it) => Some(format!("{}.{}", self.free_name(&it.operand)?, it.field)),
            _ => None,
        }
    }

    fn element(&mut self, tree: &'a IdedExpr, is_optional: bool) -> Lowered<Element> {
        Ok(Element { expr: self.lower(tree)?, is_optional })
    }

    fn select(&mut self, select: &'a ast::SelectExpr, access: Access) -> Lowered {
        let of = self.lower(&select.operand)?;
        if let Some(holder) = self.type_of(&of)
            && holder.is_object()
            && holder.member(&select.field).is_none()
        {
            return Err(format!("the schema has no field {}", select.field));
        }
        let key = Box::new(Expr::Literal(Val::text(select.field.as_str())));
        Ok(Expr::Member { of: Box::new(of), key, access })
    }

    /// The type of a plain path such as `self.a.b`. This is all the type checking that we do.
    fn type_of(&self, expr: &Expr) -> Option<&'a dyn Type> {
        match expr {
            Expr::Variable(0 | 1) => self.self_type,
            Expr::Member { of, key, .. } => match &**key {
                Expr::Literal(Val::Text(name)) => self.type_of(of)?.member(name),
                _ => None,
            },
            _ => None,
        }
    }

    fn call(&mut self, call: &'a CallExpr) -> Lowered {
        let namespace = call.target.as_deref().and_then(|target| self.free_name(target));
        let receiver = call.target.as_deref().filter(|_| namespace.is_none());
        let name =
            namespace.map_or(call.func_name.clone(), |it| format!("{it}.{}", call.func_name));
        if let Some(range) = receiver
            && let Some((kind, variables)) = loop_kind(&name, call.args.len())
        {
            return self.looping(kind, range, call.args.split_at(variables));
        }
        let args: Vec<_> = receiver.into_iter().chain(&call.args).collect();
        let mut pair = |a, b| Lowered::Ok(Box::new([self.lower(a)?, self.lower(b)?]));
        Ok(match (name.as_str(), &args[..]) {
            (operators::LOGICAL_AND | operators::LOGICAL_OR, [a, b]) => {
                Expr::Logic { decisive: name == operators::LOGICAL_OR, operands: pair(a, b)? }
            }
            ("or" | "orValue", [a, b]) => {
                Expr::Fallback { unwraps: name == "orValue", operands: pair(a, b)? }
            }
            (operators::INDEX | operators::OPT_INDEX | operators::OPT_SELECT, [of, key]) => {
                let [of, key] = pair(of, key)?.map(Box::new);
                let is_required = name == operators::INDEX;
                let access = if is_required { Access::Required } else { Access::Optional };
                Expr::Member { of, key, access }
            }
            (operators::CONDITIONAL, [a, b, c]) => {
                Expr::Conditional(Box::new([self.lower(a)?, self.lower(b)?, self.lower(c)?]))
            }
            (operators::HAS, [argument]) => match &argument.expr {
                ast::Expr::Select(select) => self.select(select, Access::Presence)?,
                _ => return Err("has() takes a field, as in has(self.size)".to_owned()),
            },
            _ => match library::find(&name) {
                Some(function) => Expr::Call(function, self.arguments(&name, &args)?),
                // A later Kubernetes may know it.
                None => self.unsupported(format!("the function {name}"), args),
            },
        })
    }

    fn arguments(&mut self, function: &str, args: &[&'a IdedExpr]) -> Lowered<Vec<Expr>> {
        let mut args = args.iter().map(|it| self.lower(it)).collect::<Lowered<Vec<_>>>()?;
        if let ("matches" | "find" | "findAll", Some(Expr::Literal(literal))) =
            (function, args.get_mut(1))
            && let Val::Text(source) = literal
        {
            let pattern = Pattern::new(source).map_err(|why| format!("bad pattern: {why}"))?;
            *literal = Val::Pattern(Arc::new(pattern));
        }
        Ok(args)
    }

    fn looping(
        &mut self,
        kind: LoopKind,
        range: &'a IdedExpr,
        (variables, parts): (&'a [IdedExpr], &'a [IdedExpr]),
    ) -> Lowered {
        let (range, outer) = (self.lower(range)?, self.scope.len());
        for variable in variables {
            match &variable.expr {
                ast::Expr::Ident(name) => self.scope.push(name),
                _ => return Err("the variable of a loop must be a simple name".to_owned()),
            }
        }
        let mut parts = parts.iter().map(|it| self.lower(it)).collect::<Lowered<Vec<_>>>()?;
        self.scope.truncate(outer);
        let body = parts.pop().ok_or("a loop has no body")?;
        let has_two_variables = variables.len() == 2;
        Ok(Expr::Loop(Box::new(Loop {
            kind,
            range,
            has_two_variables,
            condition: parts.pop(),
            body,
        })))
    }

    /// The arguments may bind names in ways that we do not know, so they are only searched.
    fn unsupported(&mut self, what: String, args: impl IntoIterator<Item = &'a IdedExpr>) -> Expr {
        self.uses_old_self |= args.into_iter().any(|it| it.references().has_variable("oldSelf"));
        self.lacks.get_or_insert_with(|| what.clone());
        Expr::Unsupported(what)
    }
}

/// The loop that a method with this many arguments stands for, and how many of them are variables.
fn loop_kind(method: &str, arguments: usize) -> Option<(LoopKind, usize)> {
    Some(match (method, arguments) {
        ("all", 2 | 3) => (LoopKind::All, arguments - 1),
        ("exists", 2 | 3) => (LoopKind::Exists, arguments - 1),
        ("exists_one" | "existsOne", 2 | 3) => (LoopKind::ExistsOne, arguments - 1),
        ("filter", 2) => (LoopKind::Filter, 1),
        ("map", 2 | 3) => (LoopKind::ToList, 1),
        ("transformList", 3 | 4) => (LoopKind::ToList, 2),
        ("transformMap", 3 | 4) => (LoopKind::ToMap, 2),
        ("transformMapEntry", 3 | 4) => (LoopKind::ToEntries, 2),
        ("sortBy", 2) => (LoopKind::SortBy, 1),
        ("optMap", 2) => (LoopKind::OptMap, 1),
        ("optFlatMap", 2) => (LoopKind::OptFlatMap, 1),
        _ => return None,
    })
}

fn literal(value: &LiteralValue) -> Val {
    match value {
        LiteralValue::Null => Val::Null,
        LiteralValue::Boolean(flag) => Val::Bool(*flag.inner()),
        LiteralValue::Int(number) => Val::Int(*number.inner()),
        LiteralValue::UInt(number) => Val::Uint(*number.inner()),
        LiteralValue::Double(number) => Val::Double(*number.inner()),
        LiteralValue::String(text) => Val::text(text.inner()),
        LiteralValue::Bytes(bytes) => Val::Bytes(bytes.inner().into()),
    }
}
