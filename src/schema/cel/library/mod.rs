//! The operators and functions, by library. A method takes its receiver as the first argument.

mod conversions;
mod formats;
mod lists;
mod network;
mod operators;
mod optionals;
mod patterns;
mod printf;
mod quantity;
mod strings;
mod time;
mod versions;

pub use lists::sort_by_keys;
pub use quantity::Quantity;

use super::{Halt, Meter, Outcome, Val, error};

/// `None` if the library has no overload for these arguments.
type Answer = Outcome<Option<Val>>;

#[derive(Debug)]
struct Library {
    /// Separated by spaces.
    names: &'static str,
    call: fn(&str, &[Val], &mut Meter) -> Answer,
}

static LIBRARIES: [Library; 11] = [
    operators::LIBRARY,
    conversions::LIBRARY,
    optionals::LIBRARY,
    strings::LIBRARY,
    patterns::LIBRARY,
    lists::LIBRARY,
    time::LIBRARY,
    quantity::LIBRARY,
    network::LIBRARY,
    versions::LIBRARY,
    formats::LIBRARY,
];

/// All the overloads of one name.
#[derive(Debug)]
pub struct Function {
    name: String,
    libraries: Vec<&'static Library>,
}

pub fn find(name: &str) -> Option<Function> {
    let has_it = |library: &&Library| library.names.split(' ').any(|it| it == name);
    let libraries: Vec<_> = LIBRARIES.iter().filter(has_it).collect();
    (!libraries.is_empty()).then(|| Function { name: name.to_owned(), libraries })
}

impl Function {
    /// Charges for reading each argument once. A function that does more charges that itself.
    pub fn call(&self, args: &[Val], meter: &mut Meter) -> Outcome {
        let sizes = args.iter().map(Val::bytes);
        let read = match self.name.as_str() {
            "_==_" | "_!=_" => 0,
            // Counting characters is quick, and the server charges nothing for it.
            "size" => sizes.sum::<usize>() / 100,
            "startsWith" | "endsWith" => sizes.min().unwrap_or(0),
            _ => sizes.sum(),
        };
        meter.steps(1 + read / 10)?;
        for library in &self.libraries {
            if let Some(value) = (library.call)(&self.name, args, meter)? {
                return Ok(value);
            }
        }
        if let Some(args) = with_matching_zero(args) {
            return self.call(&args, meter);
        }
        let types: Vec<_> = args.iter().map(Val::type_name).collect();
        let name = self.name.trim_matches(['_', '@']);
        Err(error(format!("{name} does not apply to {}", types.join(" and "))))
    }
}

/// The sum of an empty list has the type of its items, which we learn only from the other operand.
fn with_matching_zero(args: &[Val]) -> Option<[Val; 2]> {
    let zero_like = |other: &Val| match other {
        Val::Uint(_) => Some(Val::Uint(0)),
        Val::Double(_) => Some(Val::Double(0.0)),
        Val::Duration(_) | Val::Time(_) => Some(Val::Duration(jiff::SignedDuration::ZERO)),
        _ => None,
    };
    match args {
        [Val::Int(0), other] => Some([zero_like(other)?, other.clone()]),
        [other, Val::Int(0)] => Some([other.clone(), zero_like(other)?]),
        _ => None,
    }
}

fn overflow() -> Halt {
    error("a result is out of range")
}

/// `isGreaterThan`, `isLessThan` and `compareTo`, which quantities and versions share.
fn comparison(name: &str, order: std::cmp::Ordering) -> Option<Val> {
    match name {
        "isGreaterThan" => Some(Val::Bool(order.is_gt())),
        "isLessThan" => Some(Val::Bool(order.is_lt())),
        "compareTo" => Some(Val::Int(order as i64)),
        _ => None,
    }
}
