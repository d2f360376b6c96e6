//! Strings that fit a format, a pattern and a length.

use regex::Regex;
use regex_syntax::hir::{Class, Hir, HirKind};
use serde_json::Value;

use super::limits::count;

/// What the CEL libraries test for: a range, an address, a URL, a quantity, a duration, a version.
pub const COMMON_FORMS: [&str; 6] =
    ["10.0.0.0/16", "10.0.0.1", "https://example.com", "1Gi", "1h", "1.0.0"];

const BY_FORMAT: [(&str, &str); 14] = [
    ("date", "2030-01-01"),
    ("datetime", "2030-01-01T00:00:00Z"),
    ("duration", "1h"),
    ("byte", "ZXhhbXBsZQ=="),
    ("uri", "https://example.com"),
    ("email", "team@example.com"),
    ("hostname", "example.com"),
    ("ipv4", "10.0.0.1"),
    ("ipv6", "2001:db8::1"),
    ("cidr", "10.0.0.0/16"),
    ("mac", "02:00:00:00:00:01"),
    ("uuid", "00000000-0000-4000-8000-000000000000"),
    ("uuid4", "00000000-0000-4000-8000-000000000000"),
    ("hexcolor", "#336699"),
];

/// By how a field's name ends. These only make the example read better.
const BY_NAME: [(&str, &str); 8] = [
    ("region", "eu-west-1"),
    ("cidr", "10.0.0.0/16"),
    ("cidrblock", "10.0.0.0/16"),
    ("url", "https://example.com"),
    ("email", "team@example.com"),
    ("domain", "example.com"),
    ("hostname", "example.com"),
    ("namespace", "default"),
];

const LONGEST: usize = 2048;

/// Strings for the field called `name`, the likeliest first. There is always one.
pub fn candidates(schema: &Value, name: &str, nth: usize) -> Vec<String> {
    let format = schema["format"].as_str().unwrap_or_default().replace('-', "");
    let name = name.to_lowercase();
    let least = count(&schema["minLength"]).unwrap_or(0);
    let most = count(&schema["maxLength"]).unwrap_or(LONGEST);
    let pattern = schema["pattern"].as_str().unwrap_or_default();

    let by_format = BY_FORMAT.iter().filter(|(it, _)| *it == format);
    let by_name = BY_NAME.iter().filter(|(ending, _)| nth == 0 && name.ends_with(ending));
    let word = if nth == 0 { "example".to_owned() } else { format!("example{}", nth + 1) };
    let plain: String = format!("{word:x<least$}").chars().take(most).collect();
    let matcher = Regex::new(pattern).ok();
    let fits = |text: &String| {
        (least..=most).contains(&text.chars().count())
            && matcher.as_ref().is_none_or(|it| it.is_match(text))
    };
    let known = by_format.chain(by_name).map(|(_, text)| (*text).to_owned());
    let mut found: Vec<_> = known.chain([plain.clone()]).filter(fits).collect();
    if found.is_empty()
        && let Ok(tree) = regex_syntax::parse(pattern)
    {
        // What follows a repeated part adds to the length, so aim lower and lower.
        let samples = (0..=least.max(1))
            .rev()
            .take(64)
            .map(|length| PatternSampler::sample(&tree, nth, length));
        found.extend(samples.filter(fits).take(1));
    }
    if found.is_empty() { vec![plain] } else { found }
}

/// Writes one string that a pattern matches, by fixed choices.
struct PatternSampler {
    text: String,
    nth: usize,
    /// Optional parts are repeated until the text is this long.
    length: usize,
    steps_left: usize,
}

impl PatternSampler {
    fn sample(tree: &Hir, nth: usize, length: usize) -> String {
        let mut sampler = Self { text: String::new(), nth, length, steps_left: 4 * LONGEST };
        sampler.write(tree);
        sampler.text
    }

    fn write(&mut self, tree: &Hir) {
        self.steps_left = self.steps_left.saturating_sub(1);
        match tree.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(literal) => self.text.push_str(&String::from_utf8_lossy(&literal.0)),
            HirKind::Class(class) => self.text.extend(member(class, self.nth)),
            HirKind::Capture(group) => self.write(&group.sub),
            HirKind::Concat(parts) => parts.iter().for_each(|it| self.write(it)),
            HirKind::Alternation(choices) => self.write(&choices[self.nth % choices.len()]),
            HirKind::Repetition(repeat) => {
                for done in 0..repeat.max.unwrap_or(u32::MAX) {
                    if self.steps_left == 0 || done >= repeat.min && self.text.len() >= self.length
                    {
                        break;
                    }
                    self.write(&repeat.sub);
                }
            }
        }
    }
}

/// A readable character of the class.
fn member(class: &Class, nth: usize) -> Option<char> {
    let Class::Unicode(class) = class else { return None };
    let has = |it: &char| class.iter().any(|range| (range.start()..=range.end()).contains(it));
    let readable = ('a'..='z').chain('1'..='9').chain('A'..='Z').chain('!'..='~');
    readable.filter(has).cycle().nth(nth).or_else(|| class.iter().next().map(|it| it.start()))
}
