//! Whether a file can hold a manifest, found without building its values.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;

use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_saphyr::granit_parser::{Event, Parser};

use crate::encoding::decode_text;

/// True only if it parses, and no document has a `kind` at its top.
pub fn is_plain_data(bytes: &[u8]) -> bool {
    let Ok(text) = decode_text(bytes) else { return false };
    let as_json: Result<BTreeSet<_>, _> =
        serde_json::Deserializer::from_str(&text).into_iter::<HasKind>().collect();
    match as_json {
        Ok(found) => !found.contains(&HasKind(true)),
        // The YAML parser looks ahead through all of a collection that opens the text.
        Err(_) => !text.trim_start().starts_with(['{', '[']) && is_plain_yaml(&text),
    }
}

fn is_plain_yaml(text: &str) -> bool {
    // In a map at the top, keys and values take turns.
    let (mut depth, mut is_map, mut is_key) = (0_usize, false, false);
    for event in Parser::new_from_str(text) {
        let Ok((event, _)) = event else { return false };
        if depth == 1 && is_map && event.is_node() {
            is_key = !is_key;
            let is_other = |key: &str| !["kind", "<<"].contains(&key);
            if is_key && !matches!(&event, Event::Scalar { value, .. } if is_other(value)) {
                return false;
            }
        }
        match event {
            Event::MappingStart { .. } | Event::SequenceStart { .. } => {
                if depth == 0 {
                    is_map = matches!(event, Event::MappingStart { .. });
                }
                depth += 1;
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => depth -= 1,
            _ => {}
        }
    }
    true
}

/// Of a JSON object or array.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct HasKind(bool);

impl<'de> Deserialize<'de> for HasKind {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(false))
    }
}

impl<'de> Visitor<'de> for HasKind {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or an array")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((key, IgnoredAny)) = map.next_entry::<Cow<str>, _>()? {
            self.0 |= key == "kind";
        }
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self, A::Error> {
        IgnoredAny.visit_seq(items).map(|_| self)
    }
}

#[cfg(test)]
mod tests {
    use super::is_plain_data;

    #[test]
    fn only_what_surely_holds_no_manifest_is_plain_data() {
        for text in [
            r#"{"rows": [{"kind": "A"}], "sort": "kind"}"#,
            r#"[{"kind": "A"}] {"a": 1}"#,
            "rows:\n- kind: A\nsort: kind\n---\n- kind\n",
        ] {
            assert!(is_plain_data(text.as_bytes()), "{text}");
        }
        for text in [
            r#"{"a": 1} {"\u006bind": "A"}"#,
            "a: [1]\n---\nb: {c: 1}\nkind: A\n",
            "a: &a {kind: A}\n<<: *a\n",
            "a: &a kind\n*a : A\n",
            "{kind: A}",
            r#"{"cut": "#,
            "a: [",
        ] {
            assert!(!is_plain_data(text.as_bytes()), "{text}");
        }
    }
}
