//! The choice of a Composition, by the values of its labels.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::{Value, json};

use super::candidate::{Candidate, Form};
use super::question::Question;
use super::regions;
use super::text::Text;
use super::word::Role;
use crate::catalog::{Composition, Product};
use crate::model::FieldPath;

/// The labels of other products count too: a "HIPAA bucket" that cannot be had needs a question.
pub fn read(text: &mut Text, product: &Product, all: &[Arc<Product>]) -> Vec<Candidate> {
    let own = labels_of(product);
    let schema = product.spec_schema().to_string();
    let is_own_word = |value: &str| {
        own.iter().any(|(_, it)| *it == value) || schema.contains(&Value::from(value).to_string())
    };
    let foreign: BTreeSet<_> = all.iter().flat_map(|it| labels_of(it)).collect();
    let foreign = foreign.into_iter().filter(|(_, it)| !own.is_empty() && !is_own_word(it));

    let mut candidates = Vec::new();
    for (key, value) in own.iter().copied().chain(foreign) {
        let is_word = value.contains(char::is_alphabetic) && !matches!(value, "true" | "false");
        for span in text.find(value).into_iter().filter(|_| is_word) {
            if text.words[span.start].is_filler() && span.len() == 1 {
                continue;
            }
            let field = FieldPath::from("composition.labels").key(key);
            let form = if regions::is_cloud(value) { Form::Plain } else { Form::Adjective };
            candidates.push(Candidate { field, value: value.into(), span, form, is_sure: true });
        }
    }
    // A label that is also a field's value, such as a size, is left for that field to read too.
    candidates.iter().for_each(|it| text.mark(it.span.clone(), Role::Label));

    for at in 1..text.words.len() {
        let span = at - 1..at + 1;
        if text.words[at].is("compliant") && text.words[at - 1].is_unknown() {
            text.mark(span.clone(), Role::Value);
            let (field, value) = ("composition".into(), Value::Null);
            candidates.push(Candidate { field, value, span, form: Form::Plain, is_sure: false });
        }
    }
    candidates
}

fn labels_of(product: &Product) -> BTreeSet<(&str, &str)> {
    let labels = product.compositions.iter().flat_map(|it| &it.labels);
    labels.map(|(key, value)| (key.as_str(), value.as_str())).collect()
}

/// The request's `composition`, if it needs one.
pub fn choose(
    product: &Product,
    labels: &BTreeMap<String, String>,
    region: Option<&str>,
) -> Result<Option<Value>, Question> {
    let all = &product.compositions;
    let has_labels = |it: &&Composition| labels.iter().all(|(k, v)| it.labels.get(k) == Some(v));
    let enforced = all.iter().find(|it| it.enforced);
    let usable = || all.iter().filter(|it| enforced.is_none() || it.enforced);
    let fitting: Vec<_> = usable().filter(has_labels).collect();
    let chosen = match fitting[..] {
        [] if all.is_empty() => return Ok(None),
        [] => {
            let wanted: Vec<_> = labels.values().map(String::as_str).collect();
            let message = format!(
                "{} is not offered as {}. Which will do?",
                product.title,
                wanted.join(" and ")
            );
            return Err(question(message, usable()));
        }
        [only] => only,
        _ => fitting
            .iter()
            .find(|it| it.default)
            .ok_or_else(|| question("In which way is it to be built?", fitting.iter().copied()))?,
    };
    let cloud = |it: &Composition| it.labels.values().find(|it| regions::is_cloud(it)).cloned();
    if let Some((region, home)) = region.and_then(|it| Some((it, regions::cloud_of(it)?)))
        && let Some(other) = cloud(chosen).filter(|it| it != home)
    {
        let message = format!("{region} is a region of {home}, not of {other}. Which is meant?");
        return Err(question(message, usable()));
    }
    Ok(match fitting.len() {
        _ if labels.is_empty() => None,
        1 => Some(json!({"labels": labels})),
        _ => Some(json!({"name": chosen.name})),
    })
}

pub fn question<'a>(
    message: impl Into<String>,
    among: impl IntoIterator<Item = &'a Composition>,
) -> Question {
    Question::new("composition.name", message).offering(among.into_iter().map(|it| &it.name))
}
