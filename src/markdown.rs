//! Text from anybody, in Markdown for a forge, which acts on mentions and on lines that begin with a slash.

/// In characters.
const LONGEST_SECTION: usize = 5_000;
const LONGEST_FENCE: usize = 16;

pub fn shortened(text: &str, length: usize) -> String {
    match text.char_indices().nth(length) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// `text` in a fence that it cannot close, with no line of it at the margin. Nothing for no text.
pub fn section(heading: &str, text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let text = text
        .replace("\r\n", "\n")
        .replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), " ");
    let lines: String = text.lines().map(|line| format!(" {line}\n")).collect();
    let lines = shortened(lines.trim_end(), LONGEST_SECTION);
    let longest_run = lines.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let (fence, lines) = match longest_run {
        ..LONGEST_FENCE => ("`".repeat(longest_run.max(2) + 1), lines),
        _ => ("```".to_owned(), lines.replace('`', "'")),
    };
    format!("**{heading}**\n\n{fence}text\n{lines}\n{fence}\n\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn free_text_cannot_leave_its_block() {
        let shown = section("Reason", "closes #1\r\n````\r/merge\n@all");
        assert_eq!(shown, "**Reason**\n\n`````text\n closes #1\n ```` /merge\n @all\n`````\n\n");
    }
}
