//! Address ranges, which no two resources of a control plane may share.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;
use serde_json::Value;

use crate::catalog::Product;
use crate::inventory::Inventory;
use crate::model::{Change, Code, Fault, FieldPath, RequestId, ResourceId, Scope, overlap};
use crate::store::RangeReservation;

/// A free range is sought in the private block that the wanted one lies in.
const PRIVATE_BLOCKS: [&str; 5] =
    ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "fd00::/8"];

/// A range that is in use, or asked for.
pub struct Claim {
    resource: ResourceId,
    scope: Scope,
    network: IpNet,
    request: Option<RequestId>,
}

impl From<RangeReservation> for Claim {
    fn from(RangeReservation { request, resource, scope, network }: RangeReservation) -> Self {
        Self { resource, scope, network, request: Some(request) }
    }
}

/// Fills in the ranges that the change newly claims, adds them to `asked`, and gives a fault for
/// each that is not free. The rival is named only where `readable` allows.
pub fn claim(
    inventory: &Inventory,
    product: &Product,
    change: &mut Change,
    asked: &mut Vec<Claim>,
    readable: impl Fn(&Scope) -> bool,
) -> Vec<Fault> {
    let before = change.old.as_ref().map(|old| ranges_in(product, old)).unwrap_or_default();
    let mut wanted = ranges_in(product, &change.new);
    wanted.retain(|(_, range)| before.iter().all(|(_, held)| held != range || range.is_none()));
    change.ranges = wanted.iter().filter_map(|(_, range)| *range).collect();
    if wanted.is_empty() {
        return Vec::new();
    }

    let in_use = in_use(inventory, &change.resource);
    let rivals = in_use.iter().chain(asked.iter());
    let rivals: Vec<_> =
        rivals.filter(|it| change.resource.shares_addresses_with(&it.resource)).collect();
    let fault = |(field, range): (FieldPath, Option<IpNet>)| {
        let Some(range) = range else {
            return Some(Fault::new(
                field,
                Code::InvalidRange,
                "must be an address range, such as 10.20.0.0/16",
            ));
        };
        let rival = rivals.iter().find(|it| overlap(&it.network, &range))?;
        let whose = match rival.request {
            _ if !readable(&rival.scope) => "the range of another resource".to_owned(),
            Some(request) => {
                format!("{} of {}, in request {request}", rival.network, rival.resource)
            }
            None => format!("{} of {}", rival.network, rival.resource),
        };
        let taken: Vec<_> = rivals.iter().map(|it| it.network).collect();
        let hint = next_free(range, &taken).map_or_else(
            || "no range of this size is free in its block".to_owned(),
            |free| format!("the next free range is {free}"),
        );
        Some(
            Fault::new(field, Code::RangeOverlap, format!("{range} overlaps {whose}"))
                .with_hint(hint),
        )
    };
    let faults = wanted.into_iter().filter_map(fault).collect();
    let own = |&network| Claim {
        resource: change.resource.clone(),
        scope: change.scope(),
        network,
        request: None,
    };
    asked.extend(change.ranges.iter().map(own));
    faults
}

/// Each marked field's ranges, with `None` for text that is no range.
fn ranges_in(product: &Product, object: &Value) -> Vec<(FieldPath, Option<IpNet>)> {
    if product.address_ranges.is_empty() || object.is_null() {
        return Vec::new();
    }
    let effective = product.defaulted(object);
    let values = product.address_ranges.iter().flat_map(|field| match field.find(&effective) {
        Some(Value::Array(items)) => {
            items.iter().enumerate().map(|(at, it)| (field.index(at), it)).collect()
        }
        single => Vec::from_iter(single.map(|it| (field.clone(), it))),
    });
    let parse = |text: &str| text.parse::<IpNet>().ok().map(|range| range.trunc());
    values.filter_map(|(field, value)| Some((field, parse(value.as_str()?)))).collect()
}

/// The ranges in Git and on the cluster, but for those of parts that `own` is composed of.
fn in_use(inventory: &Inventory, own: &ResourceId) -> Vec<Claim> {
    let Some(plane) = inventory.planes.get(&own.control_plane) else { return Vec::new() };
    let catalog = plane.catalog().unwrap_or_default();
    let mut claims = Vec::new();
    for product in catalog.kinds().filter(|it| !it.address_ranges.is_empty()) {
        for resource in
            inventory.names_of(plane, &product.id).iter().filter_map(|id| inventory.resource(id))
        {
            let is_own_part = |live: &Value| {
                resource.is_composed()
                    && resource.id.namespace == own.namespace
                    && live["metadata"]["labels"]["crossplane.io/composite"] == *own.name
            };
            let wanted = resource.manifest.as_ref().map(|it| it.value());
            let live = resource.live.as_ref().map(|it| it.unpack()).filter(|it| !is_own_part(it));
            let objects = wanted.into_iter().chain(&live);
            let networks =
                objects.flat_map(|it| ranges_in(product, it)).filter_map(|(_, range)| range);
            claims.extend(networks.map(|network| Claim {
                resource: resource.id.clone(),
                scope: resource.scope(),
                network,
                request: None,
            }));
        }
    }
    claims
}

/// The first free range of the same size after `wanted`, going round to the start of its block.
fn next_free(wanted: IpNet, taken: &[IpNet]) -> Option<IpNet> {
    let mut private = PRIVATE_BLOCKS.iter().filter_map(|block| block.parse::<IpNet>().ok());
    let block = private
        .find(|block| block.contains(&wanted))
        .or_else(|| IpNet::new(wanted.addr(), 8).ok())?;
    let sized = |address| IpNet::new(address, wanted.prefix_len()).ok();
    [wanted.network(), block.network()].into_iter().find_map(|start| {
        let mut candidate = sized(start)?;
        while let Some(blocker) = taken.iter().find(|it| overlap(it, &candidate)) {
            candidate = sized(following(blocker.broadcast().max(candidate.broadcast()))?)?;
        }
        block.contains(&candidate).then_some(candidate)
    })
}

fn following(address: IpAddr) -> Option<IpAddr> {
    Some(match address {
        IpAddr::V4(address) => Ipv4Addr::from_bits(address.to_bits().checked_add(1)?).into(),
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits().checked_add(1)?).into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_next_free_range_has_the_same_size_and_stays_in_its_block() {
        for (wanted, taken, free) in [
            ("10.20.0.0/16", &["10.20.0.0/16"][..], Some("10.21.0.0/16")),
            ("10.20.0.0/16", &["10.20.4.0/24", "10.21.255.0/28"], Some("10.22.0.0/16")),
            ("10.20.1.0/24", &["10.16.0.0/12"], Some("10.32.0.0/24")),
            ("10.255.0.0/16", &["10.255.0.0/16", "10.0.0.0/16"], Some("10.1.0.0/16")),
            ("192.168.0.0/16", &["192.168.7.0/24"], None),
            ("fd00::/48", &["fd00::/56", "10.0.0.0/8"], Some("fd00:0:1::/48")),
        ] {
            let taken: Vec<_> = taken.iter().map(|it| it.parse().unwrap()).collect();
            let found = next_free(wanted.parse().unwrap(), &taken).map(|it| it.to_string());
            assert_eq!(found.as_deref(), free, "{wanted}");
        }
    }
}
