//! Kubernetes' IP, CIDR and URL libraries.

use std::net::IpAddr;
use std::sync::Arc;

use ipnet::IpNet;

use super::function::{Answer, Library};
use crate::schema::cel::value::Map;
use crate::schema::cel::{Meter, Outcome, Val, error};
use crate::schema::go::url::Url;

pub const LIBRARY: Library = Library {
    names: "ip isIP ip.isCanonical family isUnspecified isLoopback isLinkLocalMulticast \
            isLinkLocalUnicast isGlobalUnicast cidr isCIDR containsIP containsCIDR masked \
            prefixLength url isURL getScheme getHost getHostname getPort getEscapedPath getQuery",
    call,
};

fn call(name: &str, args: &[Val], _: &mut Meter) -> Answer {
    use Val::{Bool, Cidr, Int, Ip, Text};
    Ok(Some(match (name, args) {
        ("ip", [Text(text)]) => Ip(ip(text)?),
        ("isIP", [Text(text)]) => Bool(ip(text).is_ok()),
        ("ip.isCanonical", [Text(text)]) => Bool(ip(text)?.to_string() == **text),
        ("family", [Ip(address)]) => Int(if address.is_ipv4() { 4 } else { 6 }),
        ("isUnspecified", [Ip(address)]) => Bool(address.is_unspecified()),
        ("isLoopback", [Ip(address)]) => Bool(address.is_loopback()),
        ("isLinkLocalMulticast", [Ip(address)]) => Bool(is_link_local_multicast(address)),
        ("isLinkLocalUnicast", [Ip(address)]) => Bool(is_link_local_unicast(address)),
        ("isGlobalUnicast", [Ip(address)]) => Bool(is_global_unicast(address)),

        ("cidr", [Text(text)]) => Cidr(cidr(text)?),
        ("isCIDR", [Text(text)]) => Bool(cidr(text).is_ok()),
        ("containsIP", [Cidr(range), Ip(address)]) => Bool(range.contains(address)),
        ("containsIP", [Cidr(range), Text(text)]) => Bool(range.contains(&ip(text)?)),
        ("containsCIDR", [Cidr(range), Cidr(other)]) => Bool(range.contains(other)),
        ("containsCIDR", [Cidr(range), Text(text)]) => Bool(range.contains(&cidr(text)?)),
        ("ip", [Cidr(range)]) => Ip(range.addr()),
        ("masked", [Cidr(range)]) => Cidr(range.trunc()),
        ("prefixLength", [Cidr(range)]) => Int(range.prefix_len().into()),

        ("url", [Text(text)]) => {
            Val::Url(Arc::new(Url::parse(text).ok_or_else(|| error("a string is not a URL"))?))
        }
        ("isURL", [Text(text)]) => Bool(Url::parse_request(text).is_some()),
        ("getScheme", [Val::Url(url)]) => Val::text(url.scheme.as_str()),
        ("getHost", [Val::Url(url)]) => Val::text(url.host.as_str()),
        ("getHostname", [Val::Url(url)]) => Val::text(url.hostname_and_port().0),
        ("getPort", [Val::Url(url)]) => Val::text(url.hostname_and_port().1),
        ("getEscapedPath", [Val::Url(url)]) => Val::text(url.escaped_path()),
        ("getQuery", [Val::Url(url)]) => {
            let mut query = Map::default();
            for (key, values) in url.query_values() {
                query.insert(Val::text(key), Val::list(values.into_iter().map(Val::text)))?;
            }
            Val::Map(Arc::new(query))
        }
        _ => return Ok(None),
    }))
}

/// Kubernetes refuses an IPv4 address that is dressed as IPv6.
fn ip(text: &str) -> Outcome<IpAddr> {
    let address = text.parse::<IpAddr>().ok().filter(|it| it.to_canonical() == *it);
    address.ok_or_else(|| error("a string is not an IP address"))
}

fn cidr(text: &str) -> Outcome<IpNet> {
    let range = text.split_once('/').and_then(|(address, digits)| {
        let length = digits.parse::<u8>().ok().filter(|it| it.to_string() == digits)?;
        IpNet::new(ip(address).ok()?, length).ok()
    });
    range.ok_or_else(|| error("a string is not a CIDR range"))
}

fn is_link_local_multicast(address: &IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => matches!(address.octets(), [224, 0, 0, _]),
        IpAddr::V6(address) => address.segments()[0] & 0xff0f == 0xff02,
    }
}

fn is_link_local_unicast(address: &IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    }
}

/// As in Go, private addresses count.
fn is_global_unicast(address: &IpAddr) -> bool {
    !(matches!(address, IpAddr::V4(address) if address.is_broadcast())
        || address.is_unspecified()
        || address.is_loopback()
        || address.is_multicast()
        || is_link_local_unicast(address))
}
