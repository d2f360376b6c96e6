//! From bytes to text, and from an offset in the text to a line and a column.

use std::sync::OnceLock;

use super::error::ReadError;
use super::position::Position;
use super::size::MAX_DEPTH;
use crate::encoding::{BAD_ENCODING, decode_text};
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
    pub fn decode(bytes: &[u8]) -> Result<Self, ReadError> {
        check_length(bytes.len())?;
        let (text, whole) = match decode_text(bytes) {
            Ok(text) => (text.into_owned(), true),
            Err(error) => (error.valid_prefix, false),
        };
        let source = Self { text, line_starts: OnceLock::new() };
        // A NUL gives away UTF-16 without its mark, UTF-32 and files that are not text at all.
        match source.text.find('\0').or((!whole).then_some(source.text.len())) {
            Some(offset) => Err(source.error(Code::BadEncoding, offset, BAD_ENCODING)),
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
