//! Finding products by a few words.

use super::vocabulary;
use crate::catalog::Product;

const MOST_KEYWORDS: usize = 20;

pub fn keywords(query: &str) -> Vec<String> {
    let query = query.to_lowercase();
    let all = query.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty());
    let telling = all.filter(|it| {
        !vocabulary::has(vocabulary::ARTICLES, it) && !vocabulary::has(vocabulary::PREPOSITIONS, it)
    });
    telling.take(MOST_KEYWORDS).map(|it| vocabulary::singular(it).to_owned()).collect()
}

/// Each keyword counts, and twice where it is in a name.
pub fn relevance(product: &Product, keywords: &[String]) -> usize {
    let Product { id, title, aliases, tags, description, compositions, .. } = product;
    let names = format!("{id} {title} {}", aliases.join(" ")).to_lowercase();
    let labels: Vec<_> = compositions.iter().flat_map(|it| it.labels.values().cloned()).collect();
    let rest = format!("{description} {} {}", tags.join(" "), labels.join(" ")).to_lowercase();
    keywords.iter().map(|it| if names.contains(it) { 2 } else { rest.contains(it).into() }).sum()
}
