//! Many rules searched in one pass, and the choice among those that match.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use parking_lot::Mutex;
use regex::bytes::{RegexSet, RegexSetBuilder};

use super::rule::Rule;
use super::symptom::Symptom;
use super::text::Text;

/// In bytes. With the default, so large a set keeps dropping the states that it has built.
const SEARCH_CACHE: usize = 16 << 20;
/// A text has at most 8 KiB.
const MOST_REMEMBERED: usize = 1024;

pub struct RuleSet {
    pub rules: Vec<Rule>,
    signatures: RegexSet,
    /// For each member of the set: its rule, and which of that rule's signatures it is.
    owners: Vec<(usize, usize)>,
    /// The members that match each recent text. A provider repeats its error at every try, and
    /// each try has the whole tree judged again.
    remembered: Mutex<HashMap<Vec<u8>, Vec<usize>>>,
}

impl RuleSet {
    pub fn new(rules: Vec<Rule>) -> anyhow::Result<Self> {
        let numbered = rules.iter().enumerate().flat_map(|(rule, it)| {
            it.signatures()
                .enumerate()
                .map(move |(signature, pattern)| ((rule, signature), pattern))
        });
        let (owners, patterns): (Vec<_>, Vec<_>) = numbered.unzip();
        let mut builder = RegexSetBuilder::new(patterns);
        let signatures =
            builder.unicode(false).case_insensitive(true).dfa_size_limit(SEARCH_CACHE).build()?;
        Ok(Self { rules, signatures, owners, remembered: Mutex::default() })
    }

    /// The rule of the highest rank. Among equals the match that ends last wins, since an error
    /// follows what wraps it; then the longer match; then the earlier rule.
    pub fn best(&self, symptom: &Symptom, text: &Text, names: &[Range<usize>]) -> Option<&Rule> {
        let matches = self.members_matching(text.bytes()).into_iter().filter_map(|member| {
            let (index, signature) = self.owners[member];
            let rule = &self.rules[index];
            let found =
                rule.find(signature, text, names).filter(|_| rule.applies_to(symptom, text))?;
            Some(((rule.rank, found.end, found.len(), Reverse(index)), rule))
        });
        matches.max_by_key(|(merit, _)| *merit).map(|(_, rule)| rule)
    }

    fn members_matching(&self, text: &[u8]) -> Vec<usize> {
        if let Some(members) = self.remembered.lock().get(text) {
            return members.clone();
        }
        let members = Vec::from_iter(self.signatures.matches(text));
        let mut remembered = self.remembered.lock();
        if remembered.len() >= MOST_REMEMBERED {
            remembered.clear();
        }
        remembered.insert(text.to_vec(), members.clone());
        members
    }
}
