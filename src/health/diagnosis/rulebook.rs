//! Many rules searched in one pass, and the choice among those that match.

use std::cmp::Reverse;
use std::ops::Range;

use regex::bytes::{RegexSet, RegexSetBuilder};

use super::rule::Rule;
use super::symptom::Symptom;
use super::text::Text;

/// In bytes. With the default, so large a set keeps dropping the states that it has built.
const SEARCH_CACHE: usize = 8 << 20;

pub struct Rulebook {
    pub rules: Vec<Rule>,
    signs: RegexSet,
    /// For each member of the set: its rule, and which of that rule's signs it is.
    owners: Vec<(usize, usize)>,
}

impl Rulebook {
    pub fn new(rules: Vec<Rule>) -> anyhow::Result<Self> {
        let numbered = rules.iter().enumerate().flat_map(|(rule, it)| {
            it.signs().enumerate().map(move |(sign, pattern)| ((rule, sign), pattern))
        });
        let (owners, patterns): (Vec<_>, Vec<_>) = numbered.unzip();
        let mut builder = RegexSetBuilder::new(patterns);
        let signs =
            builder.unicode(false).case_insensitive(true).dfa_size_limit(SEARCH_CACHE).build()?;
        Ok(Self { rules, signs, owners })
    }

    /// The rule of the highest rank. Among equals the match that ends last wins, since an error
    /// follows what wraps it; then the longer match; then the earlier rule.
    pub fn best(&self, symptom: &Symptom, text: &Text, names: &[Range<usize>]) -> Option<&Rule> {
        let matches = self.signs.matches(text.bytes()).into_iter().filter_map(|member| {
            let (index, sign) = self.owners[member];
            let rule = &self.rules[index];
            let found = rule.find(sign, text, names).filter(|_| rule.applies_to(symptom, text))?;
            Some(((rule.rank, found.end, found.len(), Reverse(index)), rule))
        });
        matches.max_by_key(|(merit, _)| *merit).map(|(_, rule)| rule)
    }
}
