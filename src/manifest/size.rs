//! How much work a value is. Its length says little: checks, faults and diffs go value by value,
//! and name each by its whole path.

use std::iter::Sum;
use std::ops::Add;

use serde_json::Value;

/// How many maps and lists may lie inside one another.
pub const MAX_DEPTH: usize = 64;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Size {
    /// Scalars, lists and maps.
    pub values: usize,
    /// The bytes that it takes to write each value after its path.
    flattened: usize,
    longest_path: usize,
    /// How many maps and lists lie inside one another.
    depth: usize,
}

impl Size {
    pub const MOST_VALUES: usize = 50_000;
    const MOST_FLATTENED_MEBIBYTES: usize = 4;
    pub const LONGEST_PATH: usize = 4096;

    pub fn of(value: &Value) -> Self {
        Self::at(value, 0, 0)
    }

    /// Of a value that lies inside `depth` maps and lists, at a path of so many bytes.
    pub fn at(value: &Value, path: usize, depth: usize) -> Self {
        let own = Self { values: 1, flattened: path, longest_path: path, depth };
        let holder = Self { depth: depth + 1, ..own };
        let inner = |step: usize, value| Self::at(value, path + step, depth + 1);
        match value {
            Value::String(text) => {
                // In YAML each of its lines is indented.
                let indentation = text.matches('\n').count() * 2 * depth;
                Self { flattened: path + text.len() + indentation, ..own }
            }
            Value::Array(items) => {
                items.iter().map(|it| inner("[0]".len(), it)).fold(holder, Self::add)
            }
            Value::Object(map) => {
                map.iter().map(|(key, it)| inner(key.len() + 1, it)).fold(holder, Self::add)
            }
            _ => own,
        }
    }

    pub fn times(self, count: usize) -> Self {
        let (values, flattened) = (self.values * count, self.flattened.saturating_mul(count));
        Self { values, flattened, ..self }
    }

    /// As a number of values, where long texts count for as much of the limit as they take.
    pub fn weight(self) -> usize {
        let bytes_per_value = (Self::MOST_FLATTENED_MEBIBYTES << 20) / Self::MOST_VALUES;
        self.values.max(self.flattened / bytes_per_value)
    }

    /// What is beyond the limits of a request, in words that follow "has".
    pub fn excess(self) -> Option<String> {
        let Self { values, flattened, longest_path, depth } = self;
        Some(if values > Self::MOST_VALUES {
            format!("more than the limit of {} values", Self::MOST_VALUES)
        } else if longest_path > Self::LONGEST_PATH {
            format!("a field whose path is longer than the limit of {} bytes", Self::LONGEST_PATH)
        } else if flattened > Self::MOST_FLATTENED_MEBIBYTES << 20 {
            let most = Self::MOST_FLATTENED_MEBIBYTES;
            format!("more than the limit of {most} MiB, with each value's path counted")
        } else if depth > MAX_DEPTH {
            format!("maps and lists nested deeper than the limit of {MAX_DEPTH}")
        } else {
            return None;
        })
    }
}

impl Add for Size {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            values: self.values + other.values,
            flattened: self.flattened.saturating_add(other.flattened),
            longest_path: self.longest_path.max(other.longest_path),
            depth: self.depth.max(other.depth),
        }
    }
}

impl Sum for Size {
    fn sum<I: Iterator<Item = Self>>(sizes: I) -> Self {
        sizes.fold(Self::default(), Self::add)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_limit_is_named_once_it_is_passed() {
        let excess = |value: Value| Size::of(&value).excess().unwrap_or_default();
        let nested = |depth, inner| (0..depth).fold(inner, |inner, _| json!({"a": inner}));
        assert_eq!(excess(json!(vec![0; 49_999])), "");
        assert!(excess(json!(vec![0; 50_000])).contains("50000 values"));
        assert_eq!(excess(json!({"k".repeat(4095): 0})), "");
        assert!(excess(json!({"k".repeat(4096): 0})).contains("4096 bytes"));
        assert!(excess(json!({"k".repeat(900): vec![0; 5000]})).contains("4 MiB"));
        assert!(excess(nested(60, "a\n".repeat(40_000).into())).contains("4 MiB"));
        assert_eq!(excess(nested(64, json!(0))), "");
        assert!(excess(nested(65, json!(0))).contains("deeper"));
    }
}
