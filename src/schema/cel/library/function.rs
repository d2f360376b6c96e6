//! Calls the overload of a function that fits its arguments.

use crate::schema::cel::{Meter, Outcome, Val, error};

/// `None` if the library has no overload for these arguments.
pub type Answer = Outcome<Option<Val>>;

#[derive(Debug)]
pub struct Library {
    /// Separated by spaces.
    pub names: &'static str,
    pub call: fn(&str, &[Val], &mut Meter) -> Answer,
}

/// All the overloads of one name.
#[derive(Debug)]
pub struct Function {
    name: String,
    libraries: Vec<&'static Library>,
}

impl Function {
    pub fn find(name: &str, among: &'static [Library]) -> Option<Self> {
        let has_it = |library: &&Library| library.names.split(' ').any(|known| known == name);
        let libraries: Vec<_> = among.iter().filter(has_it).collect();
        (!libraries.is_empty()).then(|| Self { name: name.to_owned(), libraries })
    }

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
