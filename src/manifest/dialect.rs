//! What YAML 1.2 allows, and the Go library behind kubectl and kustomize does not.

use std::ops::Range;

use serde_saphyr::granit_parser::{Options, ScalarStyle, Scanner, StrInput, TokenType};

use super::error::ReadError;
use super::source::Source;
use crate::model::Code;

/// Refuses the first place that the tools would stop at, in a text that is valid YAML.
pub fn check(source: &Source) -> Result<(), ReadError> {
    let text = source.text.as_str();
    let refuse = |offset, what: &str| {
        let message = format!("kubectl and kustomize cannot read {what}");
        Err(source.error(Code::UnportableYaml, offset, message))
    };
    let mut options = Options::default();
    options.set_emit_comments(false);
    let (mut done, mut brackets) = (0, 0_usize);
    for token in Scanner::with_options(StrInput::new(text), options).map_while(Result::ok) {
        let (span, token) = token.into_parts();
        let span = span.byte_range().unwrap_or_default();
        let gap = done..span.start.max(done);
        if let Some(tab) = indenting_tab(text, gap).filter(|_| brackets == 0) {
            return refuse(tab, "a tab here; indent with spaces, on blank lines too");
        }
        let written = &text[span.clone()];
        if let Some(what) = unreadable(&token, written, &text[span.end..], brackets > 0) {
            return refuse(span.start, what);
        }
        match token {
            TokenType::FlowSequenceStart { .. } | TokenType::FlowMappingStart { .. } => {
                brackets += 1
            }
            TokenType::FlowSequenceEnd { .. } | TokenType::FlowMappingEnd { .. } => {
                brackets = brackets.saturating_sub(1);
            }
            _ => {}
        }
        done = done.max(span.start + own_length(&token, written));
    }
    Ok(())
}

/// Describes a token that the tools fail on, given the text of it and after it.
fn unreadable(
    token: &TokenType<'_>,
    written: &str,
    after: &str,
    in_brackets: bool,
) -> Option<&'static str> {
    let is_name_character = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    match token {
        TokenType::VersionDirective { .. } => Some("a %YAML line; remove it"),
        TokenType::DocumentStart { .. } => {
            let next = after.trim_start_matches([' ', '\t']).chars().next()?;
            (!matches!(next, '#' | '\r' | '\n')).then_some("text after ---; go on below it")
        }
        TokenType::Tag { .. } => {
            after.starts_with([',', ']', '}']).then_some("a tag without a value; quote it")
        }
        TokenType::Anchor { name, .. } => (!name.chars().all(is_name_character))
            .then_some("this anchor; name it with letters, digits, - and _"),
        TokenType::Scalar { style: ScalarStyle::Plain { .. }, .. } => (in_brackets
            && (written.contains('?') || written.starts_with(':')))
        .then_some("this text between brackets; quote it"),
        TokenType::Scalar { style: ScalarStyle::DoubleQuoted { .. }, .. } => {
            has_json_escape(written)
                .then_some(r"\/ or a surrogate pair in YAML; write the character itself")
        }
        TokenType::Scalar {
            style: ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. },
            value,
            ..
        } => value
            .trim_start_matches('\n')
            .starts_with('\t')
            .then_some("a block of text that begins with a tab; indent with spaces"),
        _ => None,
    }
}

/// The scanner's span may run on over the blanks after a token.
fn own_length(token: &TokenType<'_>, written: &str) -> usize {
    match token {
        TokenType::Scalar { value, .. } if value.trim_end_matches('\n').ends_with([' ', '\t']) => {
            written.len()
        }
        _ => written.trim_end_matches([' ', '\t', '\r', '\n']).len(),
    }
}

/// A tab between two tokens with only blanks and dashes before it on its line.
fn indenting_tab(text: &str, gap: Range<usize>) -> Option<usize> {
    let mut tabs = text[gap.clone()].match_indices('\t').map(|(at, _)| gap.start + at);
    tabs.find(|tab| {
        let line = text[..*tab].trim_end_matches([' ', '-']);
        (line.is_empty() || line.ends_with(['\r', '\n'])) && !text[line.len()..].starts_with("---")
    })
}

fn has_json_escape(quoted: &str) -> bool {
    let is_surrogate = |escape: &str| {
        let digits = escape.strip_prefix('u').and_then(|digits| digits.get(..4));
        digits.is_some_and(|digits| matches!(u16::from_str_radix(digits, 16), Ok(0xD800..=0xDFFF)))
    };
    let mut escapes = quoted.split(r"\\").flat_map(|part| part.split('\\').skip(1));
    escapes.any(|escape| escape.starts_with('/') || is_surrogate(escape))
}
