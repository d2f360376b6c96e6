//! What a change costs a month.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// An estimate from the operator's price file. Null means unknown.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Cost {
    /// Null when there is no price file.
    pub currency: Option<String>,
    /// After the change.
    pub monthly: Option<f64>,
    /// Before the change.
    pub previous: Option<f64>,
    pub change: Option<f64>,
    /// The prices are only examples.
    pub example: bool,
    /// Why an amount is unknown.
    pub why: Option<String>,
}

impl Cost {
    pub fn with_amounts(self, previous: Option<f64>, monthly: Option<f64>) -> Self {
        let (previous, monthly) = (previous.map(to_cents), monthly.map(to_cents));
        let change = monthly.zip(previous).map(|(after, before)| to_cents(after - before));
        Self { monthly, previous, change, ..self }
    }

    /// One unknown part makes the whole unknown. There is none of no parts.
    pub fn sum<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Option<Self> {
        let add = |a: Option<f64>, b: Option<f64>| Some(a? + b?);
        parts.into_iter().cloned().reduce(|sum, part| {
            let (previous, monthly) =
                (add(sum.previous, part.previous), add(sum.monthly, part.monthly));
            Self { why: sum.why.or(part.why), ..sum }.with_amounts(previous, monthly)
        })
    }
}

pub fn to_cents(amount: f64) -> f64 {
    // The sum turns -0 into 0.
    (amount * 100.0).round() / 100.0 + 0.0
}

/// Such as `120.00 USD a month (+45.50)`.
impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.monthly, self.currency.as_deref()) {
            (Some(monthly), Some(currency)) => write!(f, "{monthly:.2} {currency} a month")?,
            _ => return f.write_str("unknown"),
        }
        match self.change {
            Some(change) => write!(f, " ({change:+.2})")?,
            None => f.write_str(" (the change is unknown)")?,
        }
        if self.example { f.write_str(", by example prices") } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cost(previous: Option<f64>, monthly: Option<f64>) -> Cost {
        Cost { currency: Some("EUR".into()), ..Cost::default() }.with_amounts(previous, monthly)
    }

    #[test]
    fn a_sum_with_an_unknown_part_is_unknown_and_never_less() {
        let (a, b) = (cost(Some(0.0), Some(0.1)), cost(Some(0.3), Some(0.2)));
        assert_eq!(Cost::sum([&a, &b]).unwrap().to_string(), "0.30 EUR a month (+0.00)");
        let sum = Cost::sum([&a, &cost(Some(0.0), None)]).unwrap();
        assert_eq!((sum.monthly, sum.change, sum.previous), (None, None, Some(0.0)));
    }
}
