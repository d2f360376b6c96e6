//! Words that thousands of objects have, such as a kind, kept once.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use arcstr::ArcStr;
use parking_lot::Mutex;

const SLOTS: usize = 4096;

/// A word takes the place of another with its hash, so the table never grows.
static RECENT: [Mutex<ArcStr>; SLOTS] = [const { Mutex::new(ArcStr::new()) }; SLOTS];

pub fn interned(word: &str) -> ArcStr {
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(word);
    let mut slot = RECENT[hash as usize % SLOTS].lock();
    if *slot != word {
        *slot = word.into();
    }
    slot.clone()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_shared_and_never_taken_for_another() {
        assert!(ArcStr::ptr_eq(&interned("Instance"), &interned("Instance")));
        assert!((0..3 * SLOTS).map(|it| it.to_string()).all(|it| interned(&it) == it));
    }
}
