//! The string formats that the API server checks. It ignores all others, and those of numbers.
//! `k8s-short-name` and `k8s-long-name` are in the source of 1.34, but not yet in force there.

use std::net::Ipv6Addr;

use super::go::{net, regex, time, url};
use super::names::Syntax;

/// Hyphens in the name do not count: `date-time` is `datetime`.
pub fn named(name: &str) -> Option<Syntax> {
    let name = name.replace('-', "");
    FORMATS.iter().find(|(known, _)| *known == name).map(|(_, syntax)| *syntax)
}

type Format = (&'static str, Syntax);

const fn format(name: &'static str, admits: fn(&str) -> bool, in_words: &'static str) -> Format {
    (name, Syntax { admits, in_words })
}

static FORMATS: [Format; 23] = [
    format("bsonobjectid", |it| is_hex(it, &[24]), "24 hexadecimal digits"),
    format("byte", is_base64, "base64 with padding"),
    format("cidr", net::is_sloppy_cidr, "an address range such as 10.0.0.0/16"),
    format("creditcard", is_card_number, "a credit card number"),
    format("date", |it| time::date(it).is_some(), "a date such as 2030-01-31"),
    format("datetime", time::is_date_time, "a time such as 2030-01-31T12:00:00Z"),
    format("duration", |it| time::loose_duration(it).is_some(), "a duration such as 1h30m"),
    format("email", net::is_mail_address, "an email address"),
    format("hexcolor", is_hex_colour, "a colour such as #00ff7f"),
    format("hostname", is_hostname, "a host name such as db.example.com"),
    format("ipv4", is_ipv4, "an IPv4 address such as 10.0.0.1"),
    format("ipv6", |it| it.parse::<Ipv6Addr>().is_ok(), "an IPv6 address such as 2001:db8::1"),
    format("isbn", |it| is_isbn10(it) || is_isbn13(it), "an ISBN"),
    format("isbn10", is_isbn10, "an ISBN of 10 digits"),
    format("isbn13", is_isbn13, "an ISBN of 13 digits"),
    format("mac", net::is_mac_address, "a MAC address such as 00:00:5e:00:53:01"),
    format("rgbcolor", is_rgb_colour, "a colour such as rgb(0,255,127)"),
    format("ssn", is_social_security_number, "a number such as 123-45-6789"),
    format("uri", |it| url::Url::parse_request(it).is_some(), "an absolute URI or path"),
    format("uuid", |it| uuid_digits(it).is_some(), "a UUID"),
    format("uuid3", |it| uuid_digits(it).is_some_and(|(it, _)| it == '3'), "a version 3 UUID"),
    format("uuid4", |it| is_rfc_uuid(it, '4'), "a version 4 UUID"),
    format("uuid5", |it| is_rfc_uuid(it, '5'), "a version 5 UUID"),
];

fn is_hex(text: &str, lengths: &[usize]) -> bool {
    lengths.contains(&text.len()) && text.chars().all(|c| c.is_ascii_hexdigit())
}

fn is_hex_colour(text: &str) -> bool {
    is_hex(text.strip_prefix('#').unwrap_or(text), &[3, 6])
}

fn is_rgb_colour(text: &str) -> bool {
    let is_channel = |text: &str| {
        let text = text.trim_ascii();
        text.parse::<u8>().is_ok_and(|value| value.to_string() == text)
    };
    let channels = text.strip_prefix("rgb(").and_then(|rest| rest.strip_suffix(')'));
    channels.is_some_and(|it| it.split(',').count() == 3 && it.split(',').all(is_channel))
}

/// The empty string is not base64 to the server.
fn is_base64(text: &str) -> bool {
    !text.is_empty()
        && text.len().is_multiple_of(4)
        && regex!("^[A-Za-z0-9+/]+={0,2}$").is_match(text)
}

fn is_ipv4(text: &str) -> bool {
    text.contains('.') && net::sloppy_ip(text).is_some()
}

/// A name without dots may have a hyphen only as its second character. That is the server's bug.
fn is_hostname(text: &str) -> bool {
    let is_letter = |it: &str| regex!(r"^[0-9\p{S}\p{L}]+$").is_match(it);
    let is_label = |label: &str| {
        !label.starts_with('-') && !label.ends_with('-') && is_letter(&label.replace('-', ""))
    };
    let is_well_formed = match text.rsplit_once('.') {
        Some((labels, top)) => {
            labels.split('.').all(is_label) && regex!(r"^\p{L}\p{L}+$").is_match(top)
        }
        None if text.chars().nth(1) == Some('-') => is_letter(&text.replacen('-', "", 1)),
        None => is_letter(text),
    };
    is_well_formed && text.len() <= 255 && text.split('.').all(|label| label.len() <= 63)
}

fn is_social_security_number(text: &str) -> bool {
    regex!("^[0-9]{3}[- ][0-9]{2}[- ][0-9]{4}$").is_match(text)
}

/// The digits that give a UUID's version and variant. Each hyphen is optional.
fn uuid_digits(text: &str) -> Option<(char, char)> {
    let is_uuid =
        regex!("^[[:xdigit:]]{8}(-?[[:xdigit:]]{4}){3}-?[[:xdigit:]]{12}$").is_match(text);
    let digit = |index| text.chars().filter(|c| *c != '-').nth(index).filter(|_| is_uuid);
    digit(12).zip(digit(16))
}

fn is_rfc_uuid(text: &str, version: char) -> bool {
    uuid_digits(text).is_some_and(|(it, variant)| it == version && "89abAB".contains(variant))
}

fn is_isbn10(text: &str) -> bool {
    let isbn = without_separators(text);
    regex!("^[0-9]{9}[0-9X]$").is_match(&isbn)
        && digits(&isbn).zip(1..).map(|(it, weight)| it * weight).sum::<u32>().is_multiple_of(11)
}

fn is_isbn13(text: &str) -> bool {
    let isbn = without_separators(text);
    let weighted = digits(&isbn).zip([1, 3].into_iter().cycle()).map(|(it, weight)| it * weight);
    regex!("^[0-9]{13}$").is_match(&isbn) && weighted.sum::<u32>().is_multiple_of(10)
}

fn is_card_number(text: &str) -> bool {
    let number: String = text.chars().filter(char::is_ascii_digit).collect();
    let is_issued = match number.len() {
        13 => number.starts_with('4'),
        14 => regex!("^3(0[0-5]|[68])").is_match(&number),
        15 => regex!("^(3[47]|2131|1800)").is_match(&number),
        16 => regex!("^(4|5[1-5]|6011|65|35)").is_match(&number),
        _ => false,
    };
    let weighted = digits(&number).rev().zip([1, 2].into_iter().cycle()).map(|(it, by)| it * by);
    is_issued && weighted.map(|it| it / 10 + it % 10).sum::<u32>().is_multiple_of(10)
}

fn without_separators(text: &str) -> String {
    text.replace(|c: char| c == '-' || c.is_ascii_whitespace(), "")
}

/// An ISBN's `X` is ten.
fn digits(text: &str) -> impl DoubleEndedIterator<Item = u32> {
    text.chars().map(|c| c.to_digit(10).unwrap_or(10))
}
