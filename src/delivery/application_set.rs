//! The Applications that an ApplicationSet makes with its list and Git directory generators.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::{Value, json};
use wildmatch::WildMatch;

use super::settings::given;
use super::{Tree, path};
use crate::model::items;

const MOST_APPLICATIONS: usize = 10_000;

/// An error says what cannot be worked out without the controller.
pub(super) fn expand(set: &Value, tree: &Tree) -> Result<Vec<Value>, String> {
    let spec = &set["spec"];
    if given(&spec["templatePatch"]).is_some() {
        return Err("it has a templatePatch".to_owned());
    }
    let mut applications = Vec::new();
    for generator in items(&spec["generators"]) {
        let mut template = spec["template"].clone();
        let own =
            generator.as_object().into_iter().flatten().filter_map(|(_, it)| it.get("template"));
        own.for_each(|it| json_patch::merge(&mut template, it));
        for parameters in parameters(generator, tree)? {
            applications.push(filled(&template, &parameters)?);
        }
    }
    Ok(applications)
}

fn parameters(generator: &Value, tree: &Tree) -> Result<Vec<Value>, String> {
    let directories = &generator["git"]["directories"];
    match (&generator["list"]["elements"], &generator["matrix"]["generators"]) {
        _ if generator.get("selector").is_some() => Err("a generator has a selector".to_owned()),
        (Value::Array(elements), _) => Ok(elements.clone()),
        (_, Value::Array(factors)) => factors.iter().try_fold(vec![json!({})], |rows, factor| {
            let mut product = Vec::new();
            for row in rows {
                // The second generator may use the first one's parameters.
                for mut more in
                    parameters(&filled(factor, &row).unwrap_or_else(|_| factor.clone()), tree)?
                {
                    json_patch::merge(&mut more, &row);
                    product.push(more);
                }
                if product.len() > MOST_APPLICATIONS {
                    return Err(format!("it makes more than {MOST_APPLICATIONS} Applications"));
                }
            }
            Ok(product)
        }),
        _ if directories.is_array() => folders(directories, tree)
            .into_iter()
            .map(|it| of_folder(it, &generator["git"]))
            .collect(),
        _ => Err("only its list, matrix and Git directory generators are followed".to_owned()),
    }
}

fn folders<'a>(directories: &Value, tree: &'a Tree) -> BTreeSet<&'a str> {
    let matching = |is_excluded: bool| {
        let own = items(directories).filter(|it| (it["exclude"] == true) == is_excluded);
        own.filter_map(|it| given(&it["path"]))
            .flat_map(|it| glob(it, tree))
            .collect::<BTreeSet<_>>()
    };
    &matching(false) - &matching(true)
}

/// A star stays within one folder's name, and hidden folders are left out.
fn glob<'a>(pattern: &str, tree: &'a Tree) -> Vec<&'a str> {
    pattern.split('/').fold(vec![""], |folders, step| {
        let step = WildMatch::new(step);
        let inner = folders.into_iter().flat_map(|it| tree.folders_in(it));
        inner
            .filter(|it| step.matches(path::file_name(it)) && !path::file_name(it).starts_with('.'))
            .collect()
    })
}

fn of_folder(folder: &str, git: &Value) -> Result<Value, String> {
    let name = path::file_name(folder);
    let segments = Vec::from_iter(folder.split('/'));
    let own = json!({"path": {"path": folder, "basename": name, "basenameNormalized": normalized(name), "segments": segments}});
    let mut parameters =
        given(&git["pathParamPrefix"]).map_or(own.clone(), |prefix| json!({prefix: own}));
    parameters["values"] = filled(&git["values"], &parameters)?;
    Ok(parameters)
}

fn normalized(name: &str) -> String {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '.');
    name.to_lowercase().replace(|c| !is_allowed(c), "-").trim_matches(['-', '.']).to_owned()
}

fn filled(template: &Value, parameters: &Value) -> Result<Value, String> {
    static ACTION: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"\{\{-?\s*(.*?)\s*-?\}\}").ok());
    Ok(match (template, &*ACTION) {
        (Value::String(text), Some(action)) => {
            let mut unknown = None;
            let text = action.replace_all(text, |found: &Captures| {
                evaluate(&found[1], parameters)
                    .unwrap_or_else(|| unknown.insert(found[0].to_owned()).clone())
            });
            unknown.map_or(Ok(text.into()), |it| {
                Err(format!("{it} in its template is not followed"))
            })?
        }
        (Value::Array(items), _) => {
            items.iter().map(|it| filled(it, parameters)).collect::<Result<_, _>>()?
        }
        (Value::Object(fields), _) => {
            let field = |(key, it): (&String, &Value)| Ok((key.clone(), filled(it, parameters)?));
            fields.iter().map(field).collect::<Result<_, String>>()?
        }
        _ => template.clone(),
    })
}

/// A parameter in either syntax: `path[1]` or `index .path.segments 1`, `path` or `.path.path`.
fn evaluate(action: &str, parameters: &Value) -> Option<String> {
    let mut pipeline = action.split('|').map(str::trim);
    let name = pipeline.next()?;
    let steps = name.strip_prefix("index ").unwrap_or(name).replace('[', ".segments.");
    let mut steps = steps.split(['.', ' ', ']', '"']).filter(|it| !it.is_empty());
    let nested = || {
        steps.try_fold(parameters, |value, step| {
            value.get(step).or_else(|| value.get(step.parse::<usize>().ok()?))
        })
    };
    let value = parameters.get(name).or_else(nested)?;
    let text = match value.get("path").unwrap_or(value) {
        Value::String(text) => text.clone(),
        scalar @ (Value::Number(_) | Value::Bool(_)) => scalar.to_string(),
        _ => return None,
    };
    pipeline.try_fold(text, |text, function| match function {
        "lower" => Some(text.to_lowercase()),
        "normalize" => Some(normalized(&text)),
        _ => None,
    })
}
