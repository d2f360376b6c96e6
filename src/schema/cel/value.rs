//! The values of CEL, their equality and their order.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::sync::Arc;

use ipnet::IpNet;
use jiff::SignedDuration;
use serde_json::Value;

use super::error::{EvalError, error};
use super::escaping::unescape;
use super::meter::Meter;
use super::quantity::Quantity;
use crate::schema::go::Pattern;
use crate::schema::go::time::Time;
use crate::schema::go::url::Url;

pub type Outcome<T = Val> = Result<T, EvalError>;

/// Cheap to clone.
#[derive(Debug, Clone)]
pub enum Val {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    Text(Arc<str>),
    Bytes(Arc<[u8]>),
    Duration(SignedDuration),
    Time(Time),
    List(Arc<[Val]>, Order),
    Map(Arc<Map>),
    Optional(Option<Arc<Val>>),
    Type(&'static str),
    Quantity(Arc<Quantity>),
    Ip(IpAddr),
    Cidr(IpNet),
    Url(Arc<Url>),
    Semver(Arc<semver::Version>),
    Format(&'static str),
    /// A literal that is used as a regular expression.
    Pattern(Arc<Pattern>),
    /// Part of the object that has no schema. A rule cannot read it, but equality sees it.
    Opaque(Arc<Value>),
    /// Part of the object that does not fit its schema. Reading it is an error.
    Unreadable,
}

/// Whether the order of a list counts for `==` and `+`. The left operand decides.
#[derive(Debug, Clone)]
pub enum Order {
    /// A list that a rule made.
    Sequence,
    /// A list of the object, in which order counts too.
    Atomic,
    Set,
    KeyedBy(Arc<[Val]>),
}

#[derive(Debug, Default)]
pub struct Map {
    /// The key as it was given, and its value.
    pub entries: BTreeMap<Key, (Val, Val)>,
    pub origin: Origin,
}

#[derive(Debug, Default, PartialEq)]
pub enum Origin {
    #[default]
    Rule,
    AdditionalProperties,
    /// Here names are escaped, and `null` counts as absent.
    Properties,
}

/// A scalar in a form that sorts. Equal numbers have equal keys, whatever their types.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Bool(bool),
    Whole(i128),
    Fraction(u64),
    Text(Arc<str>),
}

impl Map {
    pub fn find(&self, key: &Val) -> Outcome<Option<Val>> {
        let key = match key {
            Val::Text(name) if self.origin == Origin::Properties && name.contains("__") => {
                Some(Key::Text(unescape(name).into()))
            }
            _ => key.key(),
        };
        match key.and_then(|key| self.entries.get(&key)) {
            None | Some((_, Val::Opaque(_))) => Ok(None),
            Some((_, Val::Null)) if self.origin == Origin::Properties => Ok(None),
            Some((_, value)) => value.read().map(Some),
        }
    }

    pub fn insert(&mut self, key: Val, value: Val) -> Outcome<()> {
        let sortable = key.key().ok_or_else(|| error("a map key must be a scalar"))?;
        self.entries.insert(sortable, (key, value));
        Ok(())
    }
}

impl Val {
    pub fn text(text: impl Into<Arc<str>>) -> Self {
        Self::Text(text.into())
    }

    pub fn list(items: impl IntoIterator<Item = Val>) -> Self {
        Self::List(items.into_iter().collect(), Order::Sequence)
    }

    pub fn optional(value: Option<Val>) -> Self {
        Self::Optional(value.map(Arc::new))
    }

    pub fn count(count: usize) -> Self {
        Self::Int(count as i64)
    }

    /// Call this on what comes out of a list, a map or a variable.
    pub fn read(&self) -> Outcome {
        match self {
            Self::Unreadable => Err(error("a value does not fit its type or format")),
            _ => Ok(self.clone()),
        }
    }

    /// How many bytes a function that reads this scalar goes through.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
            Self::Url(url) => url.host.len() + url.path.len() + url.query.len(),
            Self::Semver(version) => version.pre.len(),
            _ => 0,
        }
    }

    pub fn key(&self) -> Option<Key> {
        Some(match self {
            Self::Bool(flag) => Key::Bool(*flag),
            Self::Int(number) => Key::Whole((*number).into()),
            Self::Uint(number) => Key::Whole((*number).into()),
            Self::Double(it) if it.fract() == 0.0 && it.abs() < 1e38 => Key::Whole(*it as i128),
            Self::Double(number) => Key::Fraction(number.to_bits()),
            Self::Text(text) => Key::Text(text.clone()),
            _ => return None,
        })
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null_type",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Uint(_) => "uint",
            Self::Double(_) => "double",
            Self::Text(_) | Self::Pattern(_) => "string",
            Self::Bytes(_) => "bytes",
            Self::Duration(_) => "google.protobuf.Duration",
            Self::Time(_) => "google.protobuf.Timestamp",
            Self::List(..) => "list",
            Self::Map(_) => "map",
            Self::Optional(_) => "optional_type",
            Self::Type(_) => "type",
            Self::Quantity(_) => "kubernetes.Quantity",
            Self::Ip(_) => "net.IP",
            Self::Cidr(_) => "net.CIDR",
            Self::Url(_) => "kubernetes.URL",
            Self::Semver(_) => "kubernetes.Semver",
            Self::Format(_) => "kubernetes.NamedFormat",
            Self::Opaque(_) | Self::Unreadable => "dyn",
        }
    }

    /// The order behind `<`. `None` for values that have none.
    pub fn order(&self, other: &Val) -> Option<Ordering> {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => Some(a.cmp(b)),
            (Self::Int(_) | Self::Uint(_), Self::Int(_) | Self::Uint(_)) => {
                Some(self.key().cmp(&other.key()))
            }
            (Self::Text(a), Self::Text(b)) => Some(a.cmp(b)),
            (Self::Bytes(a), Self::Bytes(b)) => Some(a.cmp(b)),
            (Self::Duration(a), Self::Duration(b)) => Some(a.cmp(b)),
            (Self::Time(a), Self::Time(b)) => Some(a.utc.cmp(&b.utc)),
            _ => self.as_double()?.partial_cmp(&other.as_double()?),
        }
    }

    pub fn as_double(&self) -> Option<f64> {
        match *self {
            Self::Int(number) => Some(number as f64),
            Self::Uint(number) => Some(number as f64),
            Self::Double(number) => Some(number),
            _ => None,
        }
    }

    pub fn equals(&self, other: &Val, meter: &mut Meter) -> Outcome<bool> {
        meter.bytes(1 + self.bytes().min(other.bytes()))?;
        Ok(match (self, other) {
            (Self::Unreadable, _) | (_, Self::Unreadable) => {
                Self::Unreadable.read().map(|_| false)?
            }
            (Self::Null, Self::Null) => true,
            (Self::List(a, order), Self::List(b, _)) => lists_equal(a, b, order, meter)?,
            (Self::Map(a), Self::Map(b)) => maps_equal(a, b, meter)?,
            (Self::Optional(Some(a)), Self::Optional(Some(b))) => a.equals(b, meter)?,
            (Self::Optional(None), Self::Optional(None)) => true,
            (Self::Type(a), Self::Type(b)) | (Self::Format(a), Self::Format(b)) => a == b,
            (Self::Quantity(a), Self::Quantity(b)) => a.order(b).is_eq(),
            (Self::Ip(a), Self::Ip(b)) => a == b,
            (Self::Cidr(a), Self::Cidr(b)) => a == b,
            (Self::Url(a), Self::Url(b)) => a == b,
            (Self::Semver(a), Self::Semver(b)) => a.cmp_precedence(b).is_eq(),
            (Self::Opaque(a), Self::Opaque(b)) => meter.bytes(weight(a)).map(|()| a == b)?,
            _ => self.order(other).is_some_and(Ordering::is_eq),
        })
    }
}

impl Order {
    /// What makes two items of a set or a list-map the same item.
    pub fn identity(&self, item: &Val, meter: &mut Meter) -> Outcome<Vec<Option<Key>>> {
        let parts = match (self, item) {
            (Self::KeyedBy(keys), Val::Map(fields)) => {
                keys.iter().map(|key| fields.find(key)).collect::<Outcome<_>>()?
            }
            _ => vec![Some(item.read()?)],
        };
        meter.bytes(parts.iter().flatten().map(|part| 1 + part.bytes()).sum())?;
        Ok(parts.iter().map(|part| part.as_ref()?.key()).collect())
    }
}

fn lists_equal(a: &[Val], b: &[Val], order: &Order, meter: &mut Meter) -> Outcome<bool> {
    if a.len() != b.len() {
        return Ok(false);
    }
    let mut identities = |items: &[Val]| -> Outcome<Vec<_>> {
        items.iter().map(|item| order.identity(item, meter)).collect()
    };
    let counterparts: Vec<Option<&Val>> = match order {
        Order::Sequence | Order::Atomic => a.iter().map(Some).collect(),
        Order::Set => {
            let members = BTreeSet::from_iter(identities(a)?);
            return Ok(identities(b)?.iter().all(|identity| members.contains(identity)));
        }
        Order::KeyedBy(_) => {
            let by_identity: BTreeMap<_, _> = identities(a)?.into_iter().zip(a).collect();
            identities(b)?.iter().map(|identity| by_identity.get(identity).copied()).collect()
        }
    };
    meter.bytes(a.len())?;
    for (counterpart, item) in counterparts.into_iter().zip(b) {
        if !counterpart.map_or(Ok(false), |it| it.equals(item, meter))? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn maps_equal(a: &Map, b: &Map, meter: &mut Meter) -> Outcome<bool> {
    if a.entries.len() != b.entries.len() {
        return Ok(false);
    }
    for (key, (name, value)) in &a.entries {
        meter.bytes(1 + name.bytes())?;
        let is_equal = match (value, b.entries.get(key)) {
            (_, Some((_, other))) => value.equals(other, meter)?,
            // The server passes over these when the other side lacks them.
            (Val::Opaque(_), None) => true,
            (Val::Null, None) => a.origin == Origin::Properties,
            (_, None) => false,
        };
        if !is_equal {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Roughly the size of a value in bytes.
fn weight(value: &Value) -> usize {
    1 + match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(weight).sum(),
        Value::Object(fields) => fields.iter().map(|(key, it)| key.len() + weight(it)).sum(),
        _ => 0,
    }
}
