//! A message for people, whatever carries it.

use serde::Deserialize;
use url::Url;

/// Far below Slack's 3,000 characters for a text and Teams' 28 KB for a card, even with joiners.
const LONGEST_TEXT: usize = 600;
const WORD_JOINER: char = '\u{2060}';

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Approval,
    Ready,
    Failing,
    Expiry,
    Budget,
}

/// Its texts are inert: the only link is ours, and nobody is mentioned.
pub struct Notice {
    pub(super) title: String,
    pub(super) lines: Vec<String>,
    pub(super) link: Url,
}

impl Notice {
    pub fn new(title: &str, lines: impl IntoIterator<Item = String>, link: Url) -> Self {
        Self { title: inert(title), lines: lines.into_iter().map(|it| inert(&it)).collect(), link }
    }
}

/// Both services are told that this is plain text. Their apps still find addresses in such text, and
/// Slack reads markup in a notification's, so a joiner, which does not show, breaks those up.
fn inert(text: &str) -> String {
    let (mut inert, mut chars) = (String::new(), text.chars().take(LONGEST_TEXT).peekable());
    while let Some(c) = chars.next() {
        inert.push(match c {
            '<' => '‹',
            '>' => '›',
            _ if c.is_control() => ' ',
            _ => c,
        });
        let joins = |next: &char| !next.is_whitespace() && (c != '.' || !next.is_ascii_digit());
        if "@#&:.]{".contains(c) && chars.peek().is_some_and(joins) {
            inert.push(WORD_JOINER);
        }
    }
    inert.extend(text.chars().nth(LONGEST_TEXT).map(|_| '…'));
    inert
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn users_text_has_no_mention_link_or_line_of_its_own() {
        let given = "<!channel> <@U1> <at>Ann</at> @here #ops [a](https://x.example) www.x.example \
                     a@x.example &lt;b {{DATE(1)}}\nWho acts: you";
        let shown = inert(given);
        for live in ["<", ">", "@h", "#o", "](", "://", "www.x", "x.example", "&lt;", "{{", "\n"] {
            assert!(!shown.contains(live), "{live} in {shown}");
        }
        let readable = given.replace('<', "‹").replace('>', "›").replace('\n', " ");
        assert_eq!(shown.replace(WORD_JOINER, ""), readable);
    }

    #[test]
    fn ordinary_text_stays_as_it_is_and_long_text_is_cut() {
        let ordinary = "Cost: 40.00 USD a month (+12.50). Für café/orders";
        assert_eq!(inert(ordinary), ordinary);
        assert_eq!(inert(&"é".repeat(4000)), "é".repeat(LONGEST_TEXT) + "…");
    }
}
