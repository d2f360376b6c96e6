//! From bytes to text, and from an offset in the text to a line and a column.

use std::sync::OnceLock;

use super::error::ReadError;
use super::position::Position;
use super::size::MAX_DEPTH;
use crate::model::Code;

const MAX_MEBIBYTES: usize = 64;

/// The text of one input, without its byte-order mark.
#[derive(Debug)]
pub struct Source {
    pub text: String,
    /// Built on first use, since most inputs have no fault to locate.
    line_starts: OnceLock<Vec<usize>>,
}

impl Source {
    /// Reads UTF-8, or UTF-16 with a byte-order mark, as kubectl does.
    pub fn decode(bytes: &[u8]) -> Result<Self, ReadError> {
        check_length(bytes.len())?;
        let decoded = match bytes {
            [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
            [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
            [0xEF, 0xBB, 0xBF, rest @ ..] | rest => utf8(rest),
        };
        let (text, whole) = decoded.map_or_else(|start| (start, false), |text| (text, true));
        let source = Self { text, line_starts: OnceLock::new() };
        // A NUL gives away UTF-16 without its mark, UTF-32 and files that are not text at all.
        match source.text.find('\0').or((!whole).then_some(source.text.len())) {
            Some(offset) => Err(source.error(
                Code::BadEncoding,
                offset,
                "the text is neither UTF-8 nor UTF-16 with a byte-order mark; save it as UTF-8",
            )),
            None => Ok(source),
        }
    }

    pub fn position(&self, offset: usize) -> Position {
        let starts = self.line_starts.get_or_init(|| line_starts(&self.text));
        let offset = self.text.floor_char_boundary(offset);
        let line = starts.partition_point(|start| *start <= offset);
        Position { line, column: self.text[starts[line - 1]..offset].chars().count() + 1 }
    }

    pub fn error(&self, cause: Code, offset: usize, message: impl Into<String>) -> ReadError {
        ReadError::new(cause, message, Some(self.position(offset)))
    }

    pub fn too_deep(&self, offset: usize) -> ReadError {
        let message = format!("maps and lists are nested deeper than the limit of {MAX_DEPTH}");
        self.error(Code::TooDeep, offset, message)
    }

    pub fn too_many_values(&self, offset: usize, most: usize) -> ReadError {
        let message = format!("there are more than the limit of {most} values");
        self.error(Code::TooComplex, offset, message)
    }
}

/// Whether an input of so many bytes would be read at all.
pub fn check_length(bytes: usize) -> Result<(), ReadError> {
    if bytes > MAX_MEBIBYTES << 20 {
        let message = format!("the input is larger than the limit of {MAX_MEBIBYTES} MiB");
        return Err(ReadError::new(Code::TooLarge, message, None));
    }
    Ok(())
}

fn line_starts(text: &str) -> Vec<usize> {
    let breaks = text.match_indices(['\n', '\r']).map(|(at, _)| at);
    let line_ends = breaks.filter(|at| !text[*at..].starts_with("\r\n"));
    std::iter::once(0).chain(line_ends.map(|at| at + 1)).collect()
}

/// The text, or as `Err` the part of it before the first bad byte.
fn utf8(bytes: &[u8]) -> Result<String, String> {
    match bytes.utf8_chunks().next() {
        None => Ok(String::new()),
        Some(chunk) if chunk.invalid().is_empty() => Ok(chunk.valid().to_owned()),
        Some(chunk) => Err(chunk.valid().to_owned()),
    }
}

/// The text, or as `Err` the part of it before the first bad unit.
fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, String> {
    let (pairs, odd_byte) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
        let Ok(character) = character else { return Err(text) };
        text.push(character);
    }
    if odd_byte.is_empty() { Ok(text) } else { Err(text) }
}
