//! The syntax of Kubernetes' names.

/// One kind of name or other string, and how to explain it.
#[derive(Debug, Clone, Copy)]
pub struct Syntax {
    pub admits: fn(&str) -> bool,
    pub in_words: &'static str,
}

pub const DNS_LABEL: Syntax = Syntax {
    admits: is_dns_label,
    in_words: "at most 63 lower-case letters, digits and '-', with a letter or digit at each end",
};

pub const DNS_1035_LABEL: Syntax = Syntax {
    admits: |text| is_dns_label(text) && text.starts_with(|c: char| c.is_ascii_lowercase()),
    in_words: "at most 63 lower-case letters, digits and '-', from a letter to a letter or digit",
};

pub const DNS_SUBDOMAIN: Syntax = Syntax {
    admits: is_dns_subdomain,
    in_words: "at most 253 lower-case letters, digits, '-' and '.', \
               with a letter or digit at each end and around each '.'",
};

pub const QUALIFIED_NAME: Syntax = Syntax {
    admits: |text| match text.split_once('/') {
        Some((prefix, name)) => is_dns_subdomain(prefix) && is_label_word(name),
        None => is_label_word(text),
    },
    in_words: "at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end, \
               after an optional prefix such as example.com/",
};

pub const LABEL_VALUE: Syntax = Syntax {
    admits: |text| text.is_empty() || is_label_word(text),
    in_words: "at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end",
};

impl Syntax {
    /// Whether a random suffix would make `text` such a name, by the server's rough test: a final
    /// '-' and the character before it count as one letter.
    pub fn admits_prefix(self, text: &str) -> bool {
        match text.strip_suffix('-').and_then(|rest| rest.get(..rest.len().checked_sub(1)?)) {
            Some(stem) => (self.admits)(&format!("{stem}a")),
            None => (self.admits)(text),
        }
    }
}

/// An RFC 1123 label, such as the name of a namespace.
pub fn is_dns_label(text: &str) -> bool {
    text.len() <= 63 && is_dns_word(text)
}

/// An RFC 1123 subdomain, such as the name of a custom resource.
pub fn is_dns_subdomain(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(is_dns_word)
}

fn is_dns_word(text: &str) -> bool {
    is_word(text, |c| c.is_ascii_lowercase() || c.is_ascii_digit(), &['-'])
}

fn is_label_word(text: &str) -> bool {
    text.len() <= 63 && is_word(text, |c| c.is_ascii_alphanumeric(), &['-', '_', '.'])
}

fn is_word(text: &str, is_letter: fn(char) -> bool, inner: &[char]) -> bool {
    text.starts_with(is_letter)
        && text.ends_with(is_letter)
        && text.chars().all(|c| is_letter(c) || inner.contains(&c))
}
