//! Regions, told by the way in which the large clouds name theirs.

use std::sync::LazyLock;

use regex::Regex;

use super::candidate::{Candidate, Form};
use super::fields::Field;
use super::text::Text;
use super::word::Role;

static NAMINGS: LazyLock<[(&str, Regex); 3]> = LazyLock::new(|| {
    let direction = "(?:(?:north|south)(?:east|west)?|east|west|central)";
    let continent = "(?:us|europe|asia|australia|africa|me|northamerica|southamerica)";
    let land = "(?:us|uk|uae|europe|asia|india|japan|korea|canada|brazil|france|germany|norway|\
                sweden|poland|italy|spain|australia|switzerland|southafrica)";
    [
        ("aws", format!(r"^(?:us|eu|ap|sa|ca|me|af|il|mx|cn)(?:-gov)?-{direction}-\d$")),
        ("gcp", format!(r"^{continent}-{direction}\d\d?$")),
        ("azure", format!(r"^(?:{direction}+{land}|{land}{direction}+)\d?$")),
    ]
    .map(|(cloud, naming)| (cloud, Regex::new(&naming).expect("a constant pattern")))
});

pub fn cloud_of(region: &str) -> Option<&'static str> {
    NAMINGS.iter().find(|(_, naming)| naming.is_match(region)).map(|(cloud, _)| *cloud)
}

pub fn is_cloud(word: &str) -> bool {
    NAMINGS.iter().any(|(cloud, _)| *cloud == word)
}

pub fn read(text: &mut Text, fields: &[Field]) -> Vec<Candidate> {
    let Some(field) = fields.iter().find(|it| it.is_region) else { return Vec::new() };
    let mut candidates = Vec::new();
    for at in 0..text.words.len() {
        let word = &text.words[at];
        let follows_name = text.previous(&(at..at + 1)).is_some_and(|it| it.term() == "name");
        if word.role != Role::Free || follows_name || cloud_of(&word.meaning).is_none() {
            continue;
        }
        // "backup region us-east-1" and "replicated to us-east-1" are about something else.
        let mut before = text.before(at).map(|it| &text.words[it]);
        let is_elsewhere = before.next().is_some_and(|it| it.is("region location to"))
            && before.next().is_some_and(|it| it.is_unknown() && !it.is_literal());
        let is_labelled = text.previous(&(at..at + 1)).is_some_and(|it| it.is("region location"));
        let span = at - usize::from(is_labelled)..at + 1;
        candidates.push(Candidate {
            field: field.path.clone(),
            value: word.meaning.clone().into(),
            span: span.clone(),
            form: Form::Plain,
            is_sure: !is_elsewhere,
        });
        text.mark(span, Role::Value);
    }
    candidates
}
