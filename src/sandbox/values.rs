//! The values of a spec, whatever its product.

use serde_json::{Value, json};

use crate::model::{FieldPath, Step};

#[derive(Clone, PartialEq, Eq)]
pub struct Scalar {
    pub path: FieldPath,
    pub text: String,
    pub is_text: bool,
}

impl Scalar {
    pub fn key(&self) -> &str {
        let mut upward = self.path.steps().iter().rev();
        upward
            .find_map(|it| if let Step::Key(key) = it { Some(&key[..]) } else { None })
            .unwrap_or("")
    }

    pub fn emptied(&self) -> Self {
        Self { text: String::new(), ..self.clone() }
    }
}

pub fn scalars(value: &Value) -> Vec<Scalar> {
    let mut found = Vec::new();
    collect(value, FieldPath::root(), &mut found);
    found
}

fn collect(value: &Value, path: FieldPath, found: &mut Vec<Scalar>) {
    match value {
        Value::Null => {}
        Value::Object(map) => map.iter().for_each(|(key, it)| collect(it, path.key(key), found)),
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(at, it)| collect(it, path.index(at), found))
        }
        Value::String(text) => found.push(Scalar { path, text: text.clone(), is_text: true }),
        other => found.push(Scalar { path, text: other.to_string(), is_text: false }),
    }
}

/// The members of a map whose keys pass the test.
pub fn members(map: &Value, is_kept: impl Fn(&str) -> bool) -> Value {
    let kept = map.as_object().into_iter().flatten().filter(|(key, _)| is_kept(key));
    Value::Object(kept.map(|(key, value)| (key.clone(), value.clone())).collect())
}

/// Those that concern the network link.
pub fn network_values(values: &Value) -> Value {
    const WORDS: [&str; 4] = ["region", "network", "subnet", "cidr"];
    members(values, |key| WORDS.iter().any(|it| key.to_lowercase().contains(it)))
}

/// Changes the value at this path to another of its type.
pub fn disturb(root: &mut Value, path: &FieldPath) {
    let found = path.steps().iter().try_fold(root, |value, step| match step {
        Step::Key(key) => value.get_mut(key),
        Step::Index(index) => value.get_mut(index),
    });
    match found {
        Some(Value::String(text)) => text.push_str("-drifted"),
        Some(Value::Bool(flag)) => *flag = !*flag,
        Some(number) => *number = json!(number.as_i64().unwrap_or_default().wrapping_add(1)),
        None => {}
    }
}
