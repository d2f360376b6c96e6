//! How Kubernetes spells a property whose name is no CEL identifier.

use crate::schema::go::regex;

const RESERVED: [&str; 21] = [
    "true",
    "false",
    "null",
    "in",
    "as",
    "break",
    "const",
    "continue",
    "else",
    "for",
    "function",
    "if",
    "import",
    "let",
    "loop",
    "package",
    "namespace",
    "return",
    "var",
    "void",
    "while",
];

pub fn needs_escaping(name: &str) -> bool {
    RESERVED.contains(&name) || name.contains(['.', '-', '/']) || name.contains("__")
}

/// The property that a rule means by `x__dash__y` or `__namespace__`.
pub fn unescape(name: &str) -> String {
    let unescaped = regex!("__([^_]+)__").replace_all(name, |found: &::regex::Captures| {
        match &found[1] {
            "underscores" => "__",
            "dot" => ".",
            "dash" => "-",
            "slash" => "/",
            word if RESERVED.contains(&word) => word,
            _ => &found[0],
        }
        .to_owned()
    });
    unescaped.into_owned()
}
