//! A complaint as the rules read it: one line, in which names and credentials are known.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use super::symptom::Symptom;

/// Of a longer message, this much of each end is read. Between them is a dump of some kind.
const END_LENGTH: usize = 4096;
const LONGEST_SUBJECT: usize = 100;

/// The first group is a code in quotes, as Azure and Google write them, and so is no name.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    expression(&[
        r#"("?\w*(?:code|reason|status|error)"? ?[:=]? ?["'][\w.]+["'])"#,
        r#""[^" ]+"|'[^' ]+'|`[^` ]+`"#,
        r"\barn:\S+|\bhttps?://\S+",
        r"(?-i:\b[a-z0-9]+(?:[-/][\w.]+)+)",
    ])
});

static CREDENTIAL: LazyLock<Regex> = LazyLock::new(|| {
    expression(&[
        r#"(?:passw(?:or)?d|passphrase|pwd|token|signature|\bsig|(?:api|access|account|private|secret)[ _-]?key|client[ _-]?secret)\w*["']?(?: value| is)? ?[:= ] ?(?:"[^"]*"|'[^']*'|\S+)"#,
        r"\bsecret ?[:=] ?\S+|\b(?:bearer|basic) \S+|://[^/ ]*@",
        r"(?-i:\b(?:AKIA|ASIA|AIza|eyJ|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|ya29\.))\S+",
        r"[a-z0-9+=]{32,}",
    ])
});

fn expression(alternatives: &[&str]) -> Regex {
    let mut builder = RegexBuilder::new(&alternatives.join("|"));
    builder.unicode(false).case_insensitive(true).build().expect("a constant pattern")
}

/// `Reason: message`.
pub struct Text(String);

impl Text {
    pub fn of(Symptom { reason, message, .. }: &Symptom) -> Self {
        let head = message.floor_char_boundary(END_LENGTH);
        let tail = message.ceil_char_boundary(message.len().saturating_sub(END_LENGTH));
        let whole = match head < tail {
            true => format!("{reason}: {} {}", &message[..head], &message[tail..]),
            false => format!("{reason}: {message}"),
        };
        // A message that quotes another has its line breaks and quotes escaped, once or more.
        let plain = whole.replace(r"\n", " ").replace(r"\t", " ").replace('\\', "");
        Self(plain.trim_start_matches(": ").split_whitespace().collect::<Vec<_>>().join(" "))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }

    /// Where names and values stand: those that look like one, and those that are `known`.
    pub fn names<'a>(&self, known: impl Iterator<Item = &'a str>) -> Vec<Range<usize>> {
        let shaped = NAME.captures_iter(self.bytes()).filter(|it| it.get(1).is_none());
        let shaped = shaped.filter_map(|it| it.get(0)).map(|it| it.range());
        shaped.chain(known.flat_map(|it| self.mentions(it))).collect()
    }

    /// Where this stands whole: `db.t3` is not in `db.t3.micro`, nor `eu-west-1` in an ARN.
    pub fn mentions<'a>(&'a self, token: &'a str) -> impl Iterator<Item = Range<usize>> {
        let found = self.0.match_indices(token).map(|(at, it)| at..at + it.len());
        found.filter(|it| {
            !it.is_empty()
                && is_edge(self.0[..it.start].chars().rev(), "-_.:")
                && is_edge(self.0[it.end..].chars(), "-_.:/")
        })
    }

    /// The innermost error, which comes last, without upjet's brackets.
    pub fn gist(&self) -> Option<&str> {
        let end = self.0.trim_end_matches([' ', ':', '[', ']', '}']).len();
        let last = self.0[..end].rfind(": ").map_or(0, |at| at + 2);
        self.quotable(last..end).map(|it| it.trim_start_matches("[{0 "))
    }

    /// This part of the text, unless it is long or could be a credential.
    pub fn quotable(&self, part: Range<usize>) -> Option<&str> {
        let mut credentials = CREDENTIAL.find_iter(self.bytes());
        let is_secret = credentials.any(|it| it.start() < part.end && part.start < it.end());
        let text = self.0.get(part)?.trim_end_matches(['.', ',', ':']);
        (!is_secret && (1..=LONGEST_SUBJECT).contains(&text.len())).then_some(text)
    }
}

/// Whether a token ends before these characters. A joiner only joins when more follows it.
fn is_edge(mut beyond: impl Iterator<Item = char>, joiners: &str) -> bool {
    match beyond.next() {
        Some(next) if joiners.contains(next) => !beyond.next().is_some_and(char::is_alphanumeric),
        next => !next.is_some_and(char::is_alphanumeric),
    }
}
