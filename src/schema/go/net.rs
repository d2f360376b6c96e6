//! Addresses, as `net`, `net/mail` and `k8s.io/utils/net` read them.

use std::net::IpAddr;

use super::regex;

/// An IP address whose parts may have leading zeros, which Go allowed before 1.17.
pub fn sloppy_ip(text: &str) -> Option<IpAddr> {
    regex!("(^|[.:])0+([[:xdigit:]])").replace_all(text, "$1$2").parse().ok()
}

pub fn is_sloppy_cidr(text: &str) -> bool {
    let Some((address, length)) = text.split_once('/') else { return false };
    let Some(address) = sloppy_ip(address) else { return false };
    let bits = if address.is_ipv4() { 32 } else { 128 };
    !length.starts_with('+') && length.parse::<u8>().is_ok_and(|length| length <= bits)
}

/// 6, 8 or 20 bytes, in pairs of digits between ':' or '-', or in fours between '.'.
pub fn is_mac_address(text: &str) -> bool {
    [(':', 2), ('-', 2), ('.', 4)].into_iter().any(|(separator, width)| {
        let is_group = |it: &str| it.len() == width && it.chars().all(|c| c.is_ascii_hexdigit());
        text.split(separator).all(is_group)
            && matches!(text.split(separator).count() * width / 2, 6 | 8 | 20)
    })
}

/// One RFC 5322 mailbox, with or without a display name, alone or as a group of one.
pub fn is_mail_address(text: &str) -> bool {
    let found = regex!(&mail_grammar()).captures(text);
    found.is_some_and(|found| {
        let mut literals = found.iter().skip(1).flatten();
        literals.all(|literal| literal.as_str().parse::<IpAddr>().is_ok())
    })
}

/// Captures the address literals, as in `ops@[10.0.0.1]`, and nothing else.
fn mail_grammar() -> String {
    let letter = r#"[^\x00-\x20\x7f()<>\[\]:;@\\,".]"#;
    let dotted = format!(r"{letter}+(?:\.{letter}+)*");
    let quoted = r#"(?:[^\x00-\x08\x0a-\x1f\x7f"\\]|\\[^\x00-\x08\x0a-\x1f\x7f])"#;
    let comments = r"(?:[ \t]|\((?:[^()\\]|\\.|\([^()]*\))*\))*";
    let address = format!(r#"[ \t]*(?:{dotted}|"{quoted}+")@[ \t]*(?:{dotted}|\[([^\]]*)\])"#);
    let phrase = format!(r#"(?:[ \t]*(?:{letter}|\.|"{quoted}*"))+{comments}"#);
    let mailbox = format!(r"(?:{address}|(?:{phrase}|[ \t]*)<{address}>){comments}");
    format!("^(?:{mailbox}|{phrase}:{mailbox};{comments})$")
}
