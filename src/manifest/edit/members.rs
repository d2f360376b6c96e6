//! Adding and removing the members of a collection: a map's entries or a list's items.

use std::ops::Range;

use super::lines::Lines;
use crate::manifest::write::new_line;

/// Neighbouring members that go, and the text of those that take their place.
pub struct Hunk {
    pub removed: Range<usize>,
    pub added: Vec<String>,
}

/// Applies a hunk to members that stand one below the other.
pub fn in_block(lines: &mut Lines<'_>, members: &[Range<usize>], Hunk { removed, added }: Hunk) {
    let separator = new_line(lines.column(members[0].start));
    let added = added.join(&separator);
    let [first, others @ ..] = &members[removed.clone()] else {
        return match removed.start.checked_sub(1) {
            Some(above) => insert(lines, lines.end(members[above].end), separator + &added),
            None => insert(lines, members[0].start, added + &separator),
        };
    };
    if !added.is_empty() {
        lines.splice(first.start..lines.end(first.end), added);
    } else if lines.break_before(first.start).is_some() {
        remove_lines(lines, first);
    } else {
        // It shares its line with a dash. The next one moves up, unless a comment is in the way.
        let pairs = members.windows(2).skip(removed.start).take(removed.len());
        let mut gaps = pairs.map(|pair| lines.text.get(lines.end(pair[0].end)..pair[1].start));
        if let Some(next) = members.get(removed.end)
            && gaps.all(|gap| gap.is_some_and(|gap| gap.trim().is_empty()))
        {
            return lines.splice(first.start..next.start, "");
        }
        lines.splice(first.start..lines.end(first.end), "");
    }
    others.iter().for_each(|member| remove_lines(lines, member));
}

/// Applies a hunk to members that stand between brackets.
pub fn in_flow(lines: &mut Lines<'_>, members: &[Range<usize>], Hunk { removed, added }: Hunk) {
    let separator = match lines.break_before(members[0].start) {
        Some(_) => format!(",\n{}", lines.indentation(members[0].start)),
        None => ", ".to_owned(),
    };
    let added = added.join(&separator);
    let (before, after) = (members[..removed.start].last(), members.get(removed.end));
    let gone = &members[removed];
    let (Some(first), Some(last)) = (gone.first(), gone.last()) else {
        return match before {
            Some(before) => insert(lines, before.end, separator + &added),
            None => insert(lines, members[0].start, added + &separator),
        };
    };
    let range = match (before, after) {
        _ if !added.is_empty() => first.start..last.end,
        (_, Some(after)) => first.start..after.start,
        (Some(before), None) => before.end..last.end,
        (None, None) => first.start..last.end,
    };
    // A neighbour's comment stays. It shows that this is YAML, which allows a comma at the end.
    let gaps = [&lines.text[range.start..first.start], &lines.text[last.end..range.end]];
    if gaps.iter().any(|gap| gap.contains('#')) && gone.iter().all(|it| stands_alone(lines, it)) {
        gone.iter().for_each(|member| remove_lines(lines, member));
    } else {
        lines.splice(range, added);
    }
}

fn stands_alone(lines: &Lines<'_>, member: &Range<usize>) -> bool {
    let rest = lines.rest(member.end).trim_start_matches([' ', '\t', ',']);
    lines.break_before(member.start).is_some() && (rest.is_empty() || rest.starts_with('#'))
}

fn insert(lines: &mut Lines<'_>, offset: usize, text: String) {
    lines.splice(offset..offset, text);
}

fn remove_lines(lines: &mut Lines<'_>, member: &Range<usize>) {
    let start = lines.break_before(member.start).unwrap_or(member.start);
    lines.splice(start..lines.end(member.end), "");
}
