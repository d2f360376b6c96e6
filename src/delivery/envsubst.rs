//! The `${…}` expressions of Flux, which are a part of Bash's.

use wildmatch::WildMatch;

const DEEPEST: usize = 32;
/// The longer of two that begin alike comes first.
const OPERATORS: [&str; 18] = [
    ":=", ":-", ":?", ":+", "=", ":", ",,", ",", "^^", "^", "//", "/#", "/%", "/", "##", "#", "%%",
    "%",
];

#[derive(Debug, PartialEq, Eq)]
pub enum Error {
    /// `lookup` has no answer for a variable.
    Unknown,
    /// Flux would fail on it.
    Malformed,
}

type Lookup<'a> = &'a dyn Fn(&str) -> Option<&'a str>;

pub fn expand<'a>(text: &'a str, lookup: Lookup<'a>) -> Result<String, Error> {
    let (mut parser, mut expanded) = (Parser { rest: text, lookup }, String::new());
    while let Some((before, after)) = parser.rest.split_once('$') {
        expanded += before;
        match after.strip_prefix('{') {
            Some(inside) => {
                parser.rest = inside;
                expanded += &parser.expression(0)?;
            }
            None => {
                expanded.push('$');
                parser.rest = after.strip_prefix('$').unwrap_or(after);
            }
        }
    }
    Ok(expanded + parser.rest)
}

struct Parser<'a> {
    rest: &'a str,
    lookup: Lookup<'a>,
}

impl Parser<'_> {
    fn take(&mut self, word: &str) -> bool {
        self.rest.strip_prefix(word).map(|rest| self.rest = rest).is_some()
    }

    /// From after the opening brace to after the closing one.
    fn expression(&mut self, depth: usize) -> Result<String, Error> {
        let wants_length = self.take("#");
        let end = self.rest.find(|c: char| !c.is_alphanumeric() && c != '_');
        let (name, rest) = self
            .rest
            .split_at(end.filter(|it| *it > 0 && depth < DEEPEST).ok_or(Error::Malformed)?);
        self.rest = rest;
        let value = (self.lookup)(name).ok_or(Error::Unknown)?;
        let result = match OPERATORS.into_iter().find(|it| !wants_length && self.take(it)) {
            None if wants_length => value.len().to_string(),
            None => value.to_owned(),
            Some(operator) => self.apply(operator, value, depth)?,
        };
        self.take("}").then_some(result).ok_or(Error::Malformed)
    }

    fn apply(&mut self, operator: &str, value: &str, depth: usize) -> Result<String, Error> {
        let (first, others) = value.split_at(value.ceil_char_boundary(1));
        Ok(match operator {
            ",," => value.to_lowercase(),
            "^^" => value.to_uppercase(),
            "," => first.to_lowercase() + others,
            "^" => first.to_uppercase() + others,
            ":" => {
                let start = self.argument(&[':', '}'], depth)?;
                let length =
                    if self.take(":") { Some(self.argument(&['}'], depth)?) } else { None };
                substring(value, &start, length.as_deref()).unwrap_or(value).to_owned()
            }
            "#" | "##" | "%" | "%%" => {
                trimmed(value, operator, &self.argument(&['}'], depth)?).to_owned()
            }
            "/" | "//" | "/#" | "/%" => {
                let old = self.argument(&['/'], depth)?;
                self.take("/");
                let new = self.argument(&['}'], depth)?;
                match operator {
                    "/" => Some(value.replacen(&old, &new, 1)),
                    "//" => Some(value.replace(&old, &new)),
                    _ if new.is_empty() => None,
                    "/#" => value.strip_prefix(&old).map(|rest| new + rest),
                    _ => value.strip_suffix(&old).map(|rest| rest.to_owned() + &new),
                }
                .unwrap_or_else(|| value.to_owned())
            }
            // Flux takes `:?` and `:+` for defaults too.
            _ => {
                let default = self.argument(&['}'], depth)?;
                if value.is_empty() { default } else { value.to_owned() }
            }
        })
    }

    fn argument(&mut self, ends: &[char], depth: usize) -> Result<String, Error> {
        let mut argument = String::new();
        while !self.rest.starts_with(ends) {
            if self.take("${") {
                argument += &self.expression(depth + 1)?;
            } else if self.take("\\/") {
                argument.push('/');
            } else {
                let mut characters = self.rest.chars();
                argument.push(characters.next().ok_or(Error::Malformed)?);
                self.rest = characters.as_str();
            }
        }
        Ok(argument)
    }
}

fn substring<'a>(value: &'a str, start: &str, length: Option<&str>) -> Option<&'a str> {
    let start = match start.parse::<isize>().ok()? {
        back @ ..0 => value.len().saturating_add_signed(back),
        start => value.len().min(start.unsigned_abs()),
    };
    let length = length.map_or(Ok(usize::MAX), str::parse).ok()?;
    value.get(start..value.len().min(start.saturating_add(length)))
}

/// Without the shortest or the longest start or end that the pattern matches.
fn trimmed<'a>(value: &'a str, operator: &str, pattern: &str) -> &'a str {
    let pattern = WildMatch::new(pattern);
    let cuts = (0..=value.len()).filter_map(|at| value.split_at_checked(at));
    let rests = cuts.filter_map(|(start, end)| {
        let (cut, rest) = if operator.starts_with('#') { (start, end) } else { (end, start) };
        (!cut.is_empty() && pattern.matches(cut)).then_some(rest)
    });
    let is_greedy = operator.len() == 2;
    if is_greedy { rests.min_by_key(|it| it.len()) } else { rests.max_by_key(|it| it.len()) }
        .unwrap_or(value)
}
