//! Reads the entries of `x-kubernetes-validations`.

use serde::Deserialize;

use crate::model::{Code, FieldPath};
use crate::schema::cel::Program;
use crate::schema::go::regex;
use crate::schema::keywords::Keywords;
use crate::schema::node::{Node, Rule};

const KEYWORD: &str = "x-kubernetes-validations";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Written {
    rule: String,
    message: Option<String>,
    message_expression: Option<String>,
    reason: Option<String>,
    field_path: Option<String>,
    optional_old_self: Option<bool>,
}

/// The faulty key of a rule, and what is wrong with it.
type Refusal = (&'static str, String);

/// The rules of `node`, whose children must have been read.
pub fn read(node: &Node, keywords: &mut Keywords) -> Vec<Rule> {
    let written: Vec<Written> = keywords.get(KEYWORD).unwrap_or_default();
    let rules = written.into_iter().enumerate().filter_map(|(index, written)| {
        let refuse = |(key, why)| keywords.refuse(&format!("{KEYWORD}[{index}].{key}"), why);
        compile(written, node).map_err(refuse).ok()
    });
    rules.collect()
}

fn compile(written: Written, node: &Node) -> Result<Rule, Refusal> {
    let given = |text: Option<String>| text.filter(|text| !text.is_empty());
    let program = |key, source: &str| {
        Program::compile(source, node).map_err(|why| (key, format!("is not valid CEL: {why}")))
    };
    let message = given(written.message).map(|message| message.trim().to_owned());
    let is_one_line = |text: &str| !text.is_empty() && !text.contains(['\n', '\r']);
    let rule = Rule {
        source: written.rule.split_whitespace().collect::<Vec<_>>().join(" "),
        program: program("rule", &written.rule)?,
        message_program: given(written.message_expression)
            .map(|source| program("messageExpression", &source))
            .transpose()?,
        code: match written.reason.as_deref() {
            None | Some("FieldValueInvalid") => Code::RuleFailed,
            Some("FieldValueForbidden") => Code::Forbidden,
            Some("FieldValueRequired") => Code::Required,
            Some("FieldValueDuplicate") => Code::Duplicate,
            Some(_) => return Err(("reason", "is not one that Kubernetes knows".to_owned())),
        },
        field: field_path(&written.field_path.unwrap_or_default(), node)
            .ok_or(("fieldPath", "must lead to a field, as .a.b or ['a.b'] does".to_owned()))?,
        has_optional_old_self: written.optional_old_self == Some(true),
        message,
    };
    if !is_one_line(rule.message.as_deref().unwrap_or(written.rule.trim())) {
        return Err((
            "message",
            "must be one line, and is required if the rule has several".into(),
        ));
    }
    if written.optional_old_self.is_some() && !rule.program.uses_old_self {
        return Err(("optionalOldSelf", "is only for a rule that uses oldSelf".to_owned()));
    }
    Ok(rule)
}

fn field_path(mut text: &str, mut node: &Node) -> Option<FieldPath> {
    let mut path = FieldPath::root();
    while !text.is_empty() {
        let step = regex!(r"^(?:\.([^.\[\]]+)|\['((?:[^'\\]|\\.)*)'\])").captures(text)?;
        let key = match step.get(1) {
            Some(plain) => plain.as_str().into(),
            None => regex!(r"\\(['\\])").replace_all(&step[2], "$1"),
        };
        node = node.field(&key)?;
        path = path.key(&key);
        text = &text[step[0].len()..];
    }
    Some(path)
}
