//! Go's regular expressions, translated for the `regex` crate.
//!
//! The two are close kin, but Go's `\d`, `\w`, `\s` and `\b` know only ASCII, it has `\Q…\E` and
//! octal escapes, a stray `{` is a literal, and `[`, `&&`, `--` and `~~` mean nothing in a class.

use std::fmt;
use std::sync::OnceLock;

use ::regex::{Regex, RegexBuilder};

use super::regex;

const MOST_REPEATS: u32 = 1000;
/// Enough for `\p{L}{1,1000}`.
const MOST_COMPILED_BYTES: usize = 64 << 20;

/// A regular expression that Go accepts. It is compiled on first use, since most never are used.
#[derive(Debug)]
pub struct Pattern {
    source: String,
    translated: String,
    most_compiled_bytes: usize,
    compiled: OnceLock<Option<Regex>>,
}

type Outcome<T = ()> = Result<T, &'static str>;

impl Pattern {
    pub fn new(source: &str) -> Outcome<Self> {
        let translated = Translator::new(source).translate()?;
        Ok(Self {
            source: source.to_owned(),
            translated,
            most_compiled_bytes: MOST_COMPILED_BYTES,
            compiled: OnceLock::new(),
        })
    }

    /// For a pattern that comes from a request, not from the platform team.
    pub fn kept_small(self) -> Self {
        Self { most_compiled_bytes: 256 << 10, ..self }
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    /// `None` if it is larger or deeper than the `regex` crate takes.
    pub fn regex(&self) -> Option<&Regex> {
        let build =
            || RegexBuilder::new(&self.translated).size_limit(self.most_compiled_bytes).build();
        self.compiled.get_or_init(|| build().ok()).as_ref()
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.source)
    }
}

struct Translator<'a> {
    rest: &'a str,
    out: String,
    /// How often the last term repeats its innermost part. `None` where nothing can be repeated.
    last_repeats: Option<u32>,
    /// The largest such count in the current group, and in each group around it.
    group_repeats: u32,
    open_groups: Vec<u32>,
}

impl<'a> Translator<'a> {
    fn new(source: &'a str) -> Self {
        let (out, open_groups) = Default::default();
        Self { rest: source, out, last_repeats: None, group_repeats: 1, open_groups }
    }

    fn translate(mut self) -> Outcome<String> {
        while !self.rest.is_empty() {
            if self.repetition()? {
                continue;
            }
            if let Some(class) = self.named_class()? {
                self.term(&class);
                continue;
            }
            match self.next()? {
                '(' => self.open_group()?,
                ')' => self.close_group()?,
                '[' => self.class()?,
                '|' => {
                    self.out.push('|');
                    self.last_repeats = None;
                }
                '^' => self.term("^"),
                '$' => self.term("$"),
                '.' => self.term("."),
                '\\' if self.eat("A") => self.term(r"\A"),
                '\\' if self.eat("z") => self.term(r"\z"),
                '\\' if self.eat("b") => self.term(r"(?-u:\b)"),
                '\\' if self.eat("B") => self.term(r"(?-u:\B)"),
                '\\' if self.eat("Q") => {
                    let (quoted, rest) = self.rest.split_once(r"\E").unwrap_or((self.rest, ""));
                    self.rest = rest;
                    quoted.chars().for_each(|c| self.term(&literal(c)));
                }
                '\\' => self.escape().map(|c| self.term(&literal(c)))?,
                c => self.term(&literal(c)),
            }
        }
        if self.open_groups.is_empty() { Ok(self.out) } else { Err("a ( is not closed") }
    }

    fn next(&mut self) -> Outcome<char> {
        let c = self.rest.chars().next().ok_or("it ends inside a class or an escape")?;
        self.rest = &self.rest[c.len_utf8()..];
        Ok(c)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    /// Takes what `expression` matches, if the rest begins with `start`. That test saves time.
    fn take(&mut self, start: &str, expression: &Regex) -> Option<::regex::Captures<'a>> {
        let found = self.rest.starts_with(start).then(|| expression.captures(self.rest))??;
        self.rest = &self.rest[found[0].len()..];
        Some(found)
    }

    fn term(&mut self, text: &str) {
        self.out.push_str(text);
        self.last_repeats = Some(1);
    }

    fn repetition(&mut self) -> Outcome<bool> {
        let start = self.rest;
        let mut count = 1;
        let counted = regex!(r"^\{(0|[1-9][0-9]*)(?:,(0|[1-9][0-9]*)?)?\}");
        if let Some(found) = self.take("{", counted) {
            let number = |group| found.get(group).map(|it| it.as_str().parse().unwrap_or(u32::MAX));
            count = number(2).or(number(1)).unwrap_or(1);
            if number(1) > Some(count) {
                return Err("a repeat count runs backwards");
            }
        } else if !(self.eat("*") || self.eat("+") || self.eat("?")) {
            return Ok(false);
        }
        self.eat("?");
        let inner = self.last_repeats.take().ok_or("a repetition has nothing to repeat")?;
        self.group_repeats = self.group_repeats.max(inner.saturating_mul(count));
        if self.group_repeats > MOST_REPEATS {
            return Err("it repeats more than 1000 times");
        }
        self.out.push_str(&start[..start.len() - self.rest.len()]);
        Ok(true)
    }

    /// No caller reads a capture, so no group captures.
    fn open_group(&mut self) -> Outcome {
        let mut flags = String::new();
        if let Some(found) = self.take("?", regex!(r"^\?([imsU]*)(?:-([imsU]+))?([:)])")) {
            let (set, cleared) = (&found[1], found.get(2).map_or("", |it| it.as_str()));
            flags.extend("imsU".chars().filter(|c| set.contains(*c) && !cleared.contains(*c)));
            if !cleared.is_empty() {
                flags.push('-');
                flags.extend("imsU".chars().filter(|c| cleared.contains(*c)));
            }
            if &found[3] == ")" {
                // To Go, `a(?i)*` is `a*(?i)`.
                self.repetition()?;
                self.last_repeats = None;
                if !flags.is_empty() {
                    self.out.push_str(&format!("(?{flags})"));
                }
                return Ok(());
            }
        } else if self.rest.starts_with('?') {
            let name = self.take("?", regex!(r"^\?P?<[A-Za-z0-9_]+>"));
            name.ok_or("Go has no look-ahead, look-behind or other such (? group")?;
        }
        self.out.push_str(&format!("(?{flags}:"));
        self.last_repeats = None;
        self.open_groups.push(std::mem::replace(&mut self.group_repeats, 1));
        Ok(())
    }

    fn close_group(&mut self) -> Outcome {
        let outer = self.open_groups.pop().ok_or("a ) closes nothing")?;
        self.out.push(')');
        self.last_repeats = Some(self.group_repeats);
        self.group_repeats = self.group_repeats.max(outer);
        Ok(())
    }

    fn class(&mut self) -> Outcome {
        let opening = if self.eat("^") { "[^" } else { "[" };
        let mut members = String::new();
        while members.is_empty() || !self.eat("]") {
            if let Some(found) = self.take("[:", regex!(r"^\[:\^?(.*?):\]")) {
                let known = "alnum alpha ascii blank cntrl digit graph lower print punct space \
                             upper word xdigit";
                known.split(' ').find(|it| *it == &found[1]).ok_or("a [:class:] is unknown")?;
                members.push_str(&found[0]);
            } else if let Some(class) = self.named_class()? {
                members.push_str(&class);
            } else {
                let low = self.class_member()?;
                let is_range = !self.rest.starts_with("-]") && self.eat("-");
                let high = if is_range { self.class_member()? } else { low };
                if high < low {
                    return Err("a range of characters runs backwards");
                }
                members.push_str(&format!("{}-{}", literal(low), literal(high)));
            }
        }
        self.term(&format!("{opening}{members}]"));
        Ok(())
    }

    fn class_member(&mut self) -> Outcome<char> {
        if self.eat("\\") { self.escape() } else { self.next() }
    }

    /// `\d`, `\pL`, `\p{^Greek}` and their like.
    fn named_class(&mut self) -> Outcome<Option<String>> {
        let named = regex!(r"^\\(?:([dDsSwW])|([pP])(?:\{(\^)?([A-Za-z_ -]+)\}|([A-Za-z])))");
        let Some(found) = self.take("\\", named) else { return Ok(None) };
        let part = |group| found.get(group).map_or("", |it| it.as_str());
        let members = match part(1) {
            "d" | "D" => "0-9".to_owned(),
            "s" | "S" => r"\t\n\f\r ".to_owned(),
            "w" | "W" => "0-9A-Za-z_".to_owned(),
            _ => {
                let class = format!(r"\p{{{}{}}}", part(4), part(5));
                regex_syntax::parse(&class).map_err(|_| r"a \p class is unknown")?;
                class
            }
        };
        let is_negated = found[0][1..].starts_with(char::is_uppercase) != (part(3) == "^");
        Ok(Some(format!("[{}{members}]", if is_negated { "^" } else { "" })))
    }

    /// The character that a backslash, already taken, stands for.
    fn escape(&mut self) -> Outcome<char> {
        const UNKNOWN: &str = r"it has an escape that Go lacks, such as \1, \Z or \u";
        let numeric =
            regex!(r"^(?:(0[0-7]{0,2}|[1-7][0-7]{1,2})|x([[:xdigit:]]{2}|\{[[:xdigit:]]+\}))");
        if let Some(found) = self.take("", numeric) {
            let code = match found.get(1) {
                Some(octal) => u32::from_str_radix(octal.as_str(), 8),
                None => u32::from_str_radix(found[2].trim_matches(['{', '}']), 16),
            };
            return match code.map_err(|_| UNKNOWN)? {
                // No text holds a surrogate, so as the end of a range it equals its neighbour.
                0xD800..=0xDBFF => Ok('\u{D7FF}'),
                0xDC00..=0xDFFF => Ok('\u{E000}'),
                code => char::from_u32(code).ok_or(UNKNOWN),
            };
        }
        match self.next()? {
            'a' => Ok('\x07'),
            'f' => Ok('\x0c'),
            'n' => Ok('\n'),
            'r' => Ok('\r'),
            't' => Ok('\t'),
            'v' => Ok('\x0b'),
            c if c.is_ascii() && !c.is_ascii_alphanumeric() => Ok(c),
            _ => Err(UNKNOWN),
        }
    }
}

fn literal(c: char) -> String {
    if c.is_alphanumeric() { c.to_string() } else { format!(r"\x{{{:x}}}", u32::from(c)) }
}
