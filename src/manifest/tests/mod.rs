//! Tests of the module as its callers see it.

mod reading;
mod tools;
mod writing;

use std::fs;
use std::path::PathBuf;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use super::{Document, read, unwritable};

/// Pieces of text that mean something to a YAML reader, to Flux or to a terminal.
#[rustfmt::skip]
const AWKWARD: &[&str] = &[
    "a", "word", "y", "N", "no", "On", "off", "YES", "true", "False", "null", "~", "0", "1", "7",
    "1.30", "012", "089", "0x1F", "0o14", "0b11", "1_000", "1e3", "e", "E", ".inf", ".nan", "12:30",
    "2026-01-01", "2026-1-2", "T10:00:00Z", " 10:00:00", "10.20.0.0/16", "10Gi", "1.2.3", "_", ".",
    "+", "-", "--", "---", "...", "=", "<<", "<", "? ", "?", ":", ": ", "- ", ",", "[", "]", "{",
    "}", "#", " #", "&", "*", "!", "|", ">", "%", "@", "`", "'", "\"", "\\", "/", " ", "  ", "\t",
    "\n", "\n", "\n", "\n\n", "\r\n", "\r", "$", "$$", "${x}", "$x", "é", "名前", "🚀", "\u{A0}",
    "\u{85}", "\u{7F}", "\u{1B}", "\u{2028}", "\u{2029}", "\u{FEFF}", "\u{FFFD}", "\u{202E}",
    "a sentence that is long enough for an emitter to want to fold it over several lines of text",
];

/// A seeded source of awkward data.
pub struct Generator(pub ChaCha8Rng);

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0.random_range(0..limit)
    }

    pub fn text(&mut self) -> String {
        let pieces = [0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 7][self.below(11)];
        (0..pieces).map(|_| *AWKWARD.choose(&mut self.0).unwrap()).collect()
    }

    /// A value that [`unwritable`] lets pass.
    pub fn value(&mut self, depth: usize) -> Value {
        std::iter::repeat_with(|| self.any(depth)).find(|it| unwritable(it).is_empty()).unwrap()
    }

    fn any(&mut self, depth: usize) -> Value {
        match self.below(if depth == 0 { 10 } else { 18 }) {
            0 => [json!(null), json!(true), json!(false), json!(0)][self.below(4)].clone(),
            1 => (self.0.random::<i64>() >> self.below(64)).into(),
            2 => [0.5, -1.25, 0.1, 1.5e-7, 1e-9, 1e21, 6.02e23, f64::MAX][self.below(8)].into(),
            3..10 => self.text().into(),
            10..13 => (0..self.below(4)).map(|_| self.value(depth - 1)).collect(),
            _ => (0..self.below(5)).map(|_| (self.text(), self.value(depth - 1))).collect(),
        }
    }
}

pub fn document(text: &str) -> Document {
    let mut documents = read(text.as_bytes()).unwrap_or_else(|error| panic!("{error}:\n{text}"));
    assert_eq!(documents.len(), 1, "{text}");
    documents.remove(0)
}

pub fn objects(input: impl AsRef<[u8]>) -> Vec<Value> {
    read(input.as_ref()).unwrap().into_iter().map(|document| document.object).collect()
}

/// The text of every file in one folder of the public corpus.
pub fn corpus(folder: &str) -> Option<Vec<(PathBuf, String)>> {
    let folder = crate::needs::shared("corpus")?.join(folder);
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    Some(paths.into_iter().map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect())
}
