//! The operators and functions, by library. A method takes its receiver as the first argument.

mod comparison;
mod conversions;
mod formats;
mod function;
mod lists;
mod membership;
mod network;
mod operators;
mod optionals;
mod patterns;
mod printf;
mod quantity;
mod registry;
mod strings;
mod time;
mod versions;

pub use self::function::Function;
pub use self::lists::sort_by_keys;
pub use self::registry::find;
