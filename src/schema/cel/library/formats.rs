//! Kubernetes' named formats: `format.dns1123Label().validate(self.name)`.

use super::function::{Answer, Library};
use crate::schema::cel::{Meter, Val};
use crate::schema::{formats, names};

pub const LIBRARY: Library = Library {
    names: "validate format.named format.dns1123Label format.dns1123Subdomain format.dns1035Label \
            format.dns1123LabelPrefix format.dns1123SubdomainPrefix format.dns1035LabelPrefix \
            format.qualifiedName format.labelValue format.uri format.uuid format.byte format.date \
            format.datetime",
    call,
};

fn call(name: &str, args: &[Val], _: &mut Meter) -> Answer {
    Ok(match (name, args) {
        ("format.named", [Val::Text(name)]) => Some(Val::optional(named(name))),
        ("validate", [Val::Format(format), Val::Text(text)]) => {
            let complaints = complaint(format, text).map(|it| Val::list([Val::text(it)]));
            Some(Val::optional(complaints))
        }
        (_, []) => name.strip_prefix("format.").and_then(named),
        _ => None,
    })
}

fn named(name: &str) -> Option<Val> {
    let mut known = LIBRARY.names.split(' ').filter_map(|it| it.strip_prefix("format."));
    known.find(|it| *it == name && name != "named").map(Val::Format)
}

/// The wording is ours, not the server's.
fn complaint(format: &str, text: &str) -> Option<String> {
    let stem = format.strip_suffix("Prefix");
    let syntax = match stem.unwrap_or(format) {
        "dns1123Label" => names::DNS_LABEL,
        "dns1123Subdomain" => names::DNS_SUBDOMAIN,
        "dns1035Label" => names::DNS_1035_LABEL,
        "qualifiedName" => names::QUALIFIED_NAME,
        "labelValue" => names::LABEL_VALUE,
        other => formats::named(other)?,
    };
    let is_valid = if stem.is_some() { syntax.admits_prefix(text) } else { (syntax.admits)(text) };
    (!is_valid).then(|| format!("must be {}", syntax.in_words))
}
