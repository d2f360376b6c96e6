//! URLs, as `net/url` reads them. The `url` crate follows browsers, which mend what Go refuses.

use std::collections::BTreeMap;

use super::regex;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Url {
    pub scheme: String,
    /// With the port, and with the brackets of an IPv6 address.
    pub host: String,
    /// As it was written.
    pub path: String,
    pub query: String,
}

impl Url {
    /// `url.ParseRequestURI`: an absolute URL or path, in which `#` is a character like any other.
    pub fn parse_request(text: &str) -> Option<Self> {
        if text == "*" {
            return Some(Self { path: text.to_owned(), ..Self::default() });
        }
        if text.contains(|c: char| c.is_ascii_control()) {
            return None;
        }
        let (scheme, rest) = match regex!("^([A-Za-z][A-Za-z0-9+.-]*):(.*)").captures(text) {
            Some(found) => found.extract::<2>().1.into(),
            None => ("", text),
        };
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (host, path) = match rest.strip_prefix("//") {
            Some(rest) if !scheme.is_empty() => {
                let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
                (host_of(authority)?, path)
            }
            _ if rest.starts_with('/') => (String::new(), rest),
            _ if scheme.is_empty() => return None,
            // Opaque, as in mailto:ops@example.com.
            _ => (String::new(), ""),
        };
        unescape(path)?;
        Some(Self { scheme: scheme.to_lowercase(), host, path: path.into(), query: query.into() })
    }

    /// The same texts, but read as `url.Parse` does, which knows fragments and `//host/path`.
    pub fn parse(text: &str) -> Option<Self> {
        Self::parse_request(text)?;
        let (text, fragment) = text.split_once('#').unwrap_or((text, ""));
        unescape(fragment)?;
        if text.starts_with("//") && !text.starts_with("///") {
            let url = Self::parse_request(&format!("any:{text}"))?;
            return Some(Self { scheme: String::new(), ..url });
        }
        Self::parse_request(text)
    }

    pub fn hostname_and_port(&self) -> (&str, &str) {
        let is_port = |(_, port): &(&str, &str)| port.chars().all(|c| c.is_ascii_digit());
        let (name, port) = self.host.rsplit_once(':').filter(is_port).unwrap_or((&self.host, ""));
        (name.strip_prefix('[').and_then(|it| it.strip_suffix(']')).unwrap_or(name), port)
    }

    /// The path as written if that is properly escaped, or else escaped afresh.
    pub fn escaped_path(&self) -> String {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.~$&+,/:;=@".contains(&byte);
        if self.path.bytes().all(|byte| is_plain(byte) || b"!'()*[]%".contains(&byte)) {
            return self.path.clone();
        }
        let escape = |byte| match is_plain(byte) {
            true => char::from(byte).to_string(),
            false => format!("%{byte:02X}"),
        };
        unescape(&self.path).into_iter().flatten().map(escape).collect()
    }

    /// Malformed pairs are left out.
    pub fn query_values(&self) -> BTreeMap<String, Vec<String>> {
        let decode = |text: &str| {
            unescape(&text.replace('+', " ")).map(|it| String::from_utf8_lossy(&it).into_owned())
        };
        let mut values = BTreeMap::<_, Vec<_>>::new();
        for pair in self.query.split('&').filter(|pair| !pair.is_empty() && !pair.contains(';')) {
            let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
            if let Some((key, value)) = decode(key).zip(decode(value)) {
                values.entry(key).or_default().push(value);
            }
        }
        values
    }
}

fn host_of(authority: &str) -> Option<String> {
    let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
    let is_valid_user = regex!("^[A-Za-z0-9._:~!$&'()*+,;=%@-]*$").is_match(user);
    // Go loses whatever stands before a bracket.
    let host = &host[host.rfind('[').unwrap_or(0)..];
    let port = match host.strip_prefix('[') {
        Some(rest) => {
            let (literal, port) = rest.rsplit_once(']')?;
            let address = literal.split_once("%25").map_or(literal, |(address, _zone)| address);
            address.parse::<std::net::Ipv6Addr>().ok().map(|_| port)?
        }
        None => host.rfind(':').map_or("", |colon| &host[colon..]),
    };
    // Of the ASCII characters only '%' itself may be escaped in a host.
    let letters = regex!(r#"^([A-Za-z0-9._~!$&'()*+,;=:\[\]<>"-]|[^\x00-\x7f]|%25|%[89A-Fa-f])*$"#);
    let is_valid = is_valid_user && letters.is_match(host) && regex!("^(:[0-9]*)?$").is_match(port);
    unescape(user).filter(|_| is_valid)?;
    Some(String::from_utf8_lossy(&unescape(host)?).into_owned())
}

/// `None` if a '%' is not followed by two hexadecimal digits.
fn unescape(text: &str) -> Option<Vec<u8>> {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2)?;
        bytes.extend(hex::decode(digits).ok()?);
        bytes.extend(rest.as_bytes());
    }
    Some(bytes)
}
