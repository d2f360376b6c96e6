//! Finding one's way in the lines of a text, and splicing it.

use std::ops::Range;

/// A text and the replacements to be made in it. Offsets always refer to the original.
pub struct Lines<'a> {
    pub text: &'a str,
    splices: Vec<(Range<usize>, String)>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, splices: Vec::new() }
    }

    pub fn start(&self, offset: usize) -> usize {
        self.text[..offset].rfind(['\r', '\n']).map_or(0, |at| at + 1)
    }

    /// Where the line ends, before its break.
    pub fn end(&self, offset: usize) -> usize {
        self.text[offset..].find(['\r', '\n']).map_or(self.text.len(), |at| offset + at)
    }

    /// From `offset` to the end of its line.
    pub fn rest(&self, offset: usize) -> &'a str {
        &self.text[offset..self.end(offset)]
    }

    pub fn column(&self, offset: usize) -> usize {
        offset - self.start(offset)
    }

    /// The blanks that begin the line.
    pub fn indentation(&self, offset: usize) -> &'a str {
        let line = &self.text[self.start(offset)..offset];
        &line[..line.len() - line.trim_start().len()]
    }

    /// The break before `offset`, if only blanks lie between.
    pub fn break_before(&self, offset: usize) -> Option<usize> {
        let before = self.text[..offset].trim_end_matches([' ', '\t']);
        ["\r\n", "\n", "\r"].iter().find_map(|ending| before.strip_suffix(ending)).map(str::len)
    }

    /// The dash of the next list item, when only comments, anchors and tags can come before it.
    pub fn next_dash(&self, mut offset: usize) -> usize {
        loop {
            offset = self.text.len() - self.text[offset..].trim_start().len();
            if offset == self.text.len() || self.text[offset..].starts_with('-') {
                return offset;
            }
            offset = self.end(offset);
        }
    }

    /// Insertions at one offset appear in the order in which they were made.
    pub fn splice(&mut self, range: Range<usize>, text: impl Into<String>) {
        self.splices.push((range, text.into()));
    }

    /// The new text, whose new lines end as its first does. `None` if two splices overlap.
    pub fn finish(mut self) -> Option<String> {
        let is_crlf = self.text[self.end(0)..].starts_with("\r\n");
        self.splices.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut result, mut done) = (String::with_capacity(self.text.len()), 0);
        for (range, text) in self.splices {
            result.push_str(self.text.get(done..range.start)?);
            result.push_str(&if is_crlf { text.replace('\n', "\r\n") } else { text });
            done = range.end;
        }
        result.push_str(self.text.get(done..)?);
        // A line is removed with the break before it, which the first line lacks.
        if !self.text.starts_with(['\r', '\n']) {
            result.drain(..result.len() - result.trim_start_matches(['\r', '\n']).len());
        }
        Some(result)
    }
}
