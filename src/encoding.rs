//! From the bytes of a file to its text.

use std::borrow::Cow;

pub const BAD_ENCODING: &str =
    "the text is neither UTF-8 nor UTF-16 with a byte-order mark; save it as UTF-8";

#[derive(Debug, thiserror::Error)]
#[error("{BAD_ENCODING}")]
pub struct BadEncoding {
    /// The text before the first U+FFFD, which stands for what could not be decoded.
    pub valid_prefix: String,
}

/// Reads UTF-8, or UTF-16 with a byte-order mark, as kubectl does. The mark is left out.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>, BadEncoding> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        let end = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(text.len());
        return Err(BadEncoding { valid_prefix: text[..end].to_owned() });
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::decode_text;

    #[test]
    fn a_byte_order_mark_chooses_the_encoding_and_is_left_out() {
        for bytes in
            [&b"\xC3\xA9"[..], b"\xEF\xBB\xBF\xC3\xA9", b"\xFF\xFE\xE9\0", b"\xFE\xFF\0\xE9"]
        {
            assert_eq!(decode_text(bytes).unwrap(), "é", "{bytes:?}");
        }
        assert_eq!(decode_text("\u{FFFD}".as_bytes()).unwrap(), "\u{FFFD}");
    }

    #[test]
    fn malformed_text_is_refused_with_what_precedes_the_fault() {
        let (latin_1, odd_length, lone_surrogate) =
            (b"a\xE9b", b"\xFF\xFEa\0b", b"\xFE\xFF\0a\xD8\0\0b");
        for bytes in [&latin_1[..], odd_length, lone_surrogate] {
            assert_eq!(decode_text(bytes).unwrap_err().valid_prefix, "a", "{bytes:?}");
        }
    }
}
