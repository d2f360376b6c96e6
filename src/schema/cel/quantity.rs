//! Kubernetes' quantities, such as `500m` and `10Gi`.

use std::cmp::Ordering;

use super::error::{EvalError, error};
use crate::schema::go::regex;

const NANO: i32 = -9;
const NANOS_IN_ONE: i128 = 1_000_000_000;

#[derive(Debug, Clone, Copy)]
pub struct Quantity {
    nanos: i128,
    /// The server keeps a short quantity as 64 bits and this power of ten, and any other as a big
    /// decimal. Only the first can be an integer, and only from power 0 up: `1.0` and `1.5Gi` are not.
    scale: Option<i32>,
}

fn too_large() -> EvalError {
    EvalError::Unsupported("a quantity of more than 29 digits".to_owned())
}

impl Quantity {
    pub fn whole(number: i64) -> Self {
        Self { nanos: i128::from(number) * NANOS_IN_ONE, scale: Some(0) }
    }

    pub fn negated(self) -> Self {
        Self { nanos: -self.nanos, ..self }
    }

    pub fn sign(self) -> i64 {
        self.nanos.signum() as i64
    }

    pub fn order(&self, other: &Self) -> Ordering {
        self.nanos.cmp(&other.nanos)
    }

    pub fn parse(text: &str) -> Result<Self, EvalError> {
        let malformed = || error("a string is not a quantity");
        let syntax =
            regex!(r"^([+-]?)0*([0-9]*)\.?([0-9]*)([KMGTPE]i|[numkMGTPE]?|[eE][+-]?[0-9]+)$");
        let found = syntax.captures(text).filter(|_| !text.is_empty()).ok_or_else(malformed)?;
        let (_, [sign, whole, fraction, suffix]) = found.extract();
        let rank = |letters: &str| letters.find(&suffix[..1]).map_or(0, |at| at as i32);
        let (twos, tens) = match suffix.len() {
            0 => (0, 0),
            1 => (0, 3 * rank("num kMGTPE") + NANO),
            _ if suffix.ends_with('i') => (10 * rank(" KMGTPE"), 0),
            _ => (0, suffix[1..].parse::<i64>().map_err(|_| malformed())? as i32),
        };
        let (whole_digits, scale) =
            (whole.len().max(1), tens.saturating_sub(fraction.len() as i32));
        let is_short = match twos {
            0 => whole_digits + fraction.len() <= 18 && scale >= NANO,
            _ => fraction.is_empty() && whole_digits + twos as usize * 3 / 10 <= 14,
        };
        let has_digits = text[..text.len() - suffix.len()].contains(|c: char| c.is_ascii_digit());
        if !is_short && !has_digits {
            return Err(malformed());
        }

        let digits: i128 = format!("0{whole}{fraction}").parse().map_err(|_| too_large())?;
        let digits = digits.checked_mul(1 << twos).ok_or_else(too_large)?;
        let mut nanos = shifted(digits, scale.saturating_sub(NANO)).ok_or_else(too_large)?;
        if twos > 0 {
            nanos = nanos.min(i128::from(i64::MAX) * NANOS_IN_ONE);
        }
        Ok(Self {
            nanos: if sign == "-" { -nanos } else { nanos },
            scale: is_short.then_some(scale),
        })
    }

    pub fn plus(self, other: Self) -> Result<Self, EvalError> {
        let nanos = self.nanos.checked_add(other.nanos).filter(|it| *it != i128::MIN);
        let scale = self.scale.zip(other.scale).map(|(a, b)| match (self.nanos, other.nanos) {
            (_, 0) => a,
            (0, _) => b,
            _ => a.min(b),
        });
        let sum = Self { nanos: nanos.ok_or_else(too_large)?, scale };
        Ok(Self { scale: scale.filter(|_| i64::try_from(sum.digits()).is_ok()), ..sum })
    }

    /// The number that the power of ten multiplies.
    fn digits(self) -> i128 {
        let power = self.scale.map_or(0, |scale| scale.abs_diff(NANO));
        10_i128.checked_pow(power).map_or(0, |unit| self.nanos / unit)
    }

    pub fn as_integer(self) -> Option<i64> {
        self.scale.filter(|scale| *scale >= 0)?;
        (self.nanos / NANOS_IN_ONE).try_into().ok()
    }

    pub fn as_float(self) -> f64 {
        self.digits() as f64 * 10_f64.powi(self.scale.unwrap_or(NANO))
    }
}

/// `digits` times a power of ten, rounded up.
fn shifted(digits: i128, power: i32) -> Option<i128> {
    match 10_i128.checked_pow(power.unsigned_abs()) {
        _ if digits == 0 => Some(0),
        unit if power >= 0 => digits.checked_mul(unit?),
        Some(unit) => Some((digits - 1) / unit + 1),
        None => Some(1),
    }
}
