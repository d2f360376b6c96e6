//! The lines of a file that have nothing to do with a request must stay, and in their order.

use serde_json::Value;

use super::products::FIELDS;
use super::requests::Request;
use crate::deliveries::programs::documents;
use crate::deliveries::site::Files;

pub fn check(request: &Request, old: &Files, new: &Files) -> Result<(), String> {
    if let Some(path) = new.keys().find(|it| !old.contains_key(*it) && !is_rendered(it)) {
        return Err(format!("{path} is in no folder that is rendered"));
    }
    for (path, text) in old.iter().filter(|(path, text)| new.get(*path) != Some(text)) {
        if path.contains("/templates/") {
            return Err(format!("the template {path} is edited"));
        }
        let edited = new.get(path).map_or("", String::as_str);
        let (mut left, survivors) = (edited.lines(), documents(edited)?);
        let count = documents(text)?.len();
        for document in text.split("---\n") {
            let Some(value) = documents(document)?.pop() else { continue };
            let (untouched, gone) = (survivors.contains(&value), survivors.len() < count);
            for line in document.lines() {
                let stays = untouched || !gone && is_unrelated(line, request);
                if stays && !left.any(|it| it == line) {
                    return Err(format!("{path} loses the line {line:?}"));
                }
            }
        }
    }
    Ok(())
}

fn is_rendered(path: &str) -> bool {
    ["apps/", "claims/", "clusters/"].iter().any(|it| path.starts_with(it))
}

/// For a line of a document that is edited.
fn is_unrelated(line: &str, request: &Request) -> bool {
    let words = Vec::from_iter(line.split(|it: char| !it.is_ascii_alphanumeric() && it != '-'));
    let (is_comment, is_outermost) = (line.trim_start().starts_with('#'), !line.starts_with(' '));
    // What is in flow style shares its line with what is added to it.
    let is_flow = line.contains(": {") || line.contains(": [") || line.contains("- {");
    match request.action() {
        "create" => !is_flow,
        "update" => {
            let asked = |field: &&str| request.body["spec"].get(field).is_some();
            let named = || FIELDS.iter().chain(&["region"]).filter(|it| words.contains(it));
            // An inline patch may go whole with its last field.
            let removes = has_null(&request.body["spec"]);
            is_comment && (is_outermost || !removes)
                || !is_flow && named().next().is_some() && !named().any(asked)
        }
        _ => is_outermost && !line.starts_with('-') && !line.ends_with(':') && !is_flow,
    }
}

fn has_null(value: &Value) -> bool {
    value.is_null() || value.as_object().is_some_and(|it| it.values().any(has_null))
}
