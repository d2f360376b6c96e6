//! Lists within a sentence.

use itertools::Itertools;

/// Such as "a, b and 3 more". None for no names.
pub fn some_of(most: usize, mut names: impl Iterator<Item = String>) -> Option<String> {
    let first = names.by_ref().take(most).join(", ");
    match names.count() {
        _ if first.is_empty() => None,
        0 => Some(first),
        more => Some(format!("{first} and {more} more")),
    }
}
