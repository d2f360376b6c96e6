//! Dates, times and durations, as `time` and kube-openapi's `strfmt` read them.

use std::fmt;

use jiff::SignedDuration;
use jiff::civil::{self, Date, DateTime};

use super::regex;

const SECOND: i64 = 1_000_000_000;

/// Nanoseconds in a unit, its symbols, and the word that `strfmt` takes with any ending.
/// Go's own syntax knows the first symbol of the units up to an hour.
const UNITS: [(i64, &[&str], &str); 8] = [
    (1, &["ns"], "nano"),
    (1_000, &["us", "µs"], "micro"),
    (1_000_000, &["ms"], "milli"),
    (SECOND, &["s"], "sec"),
    (60 * SECOND, &["m"], "min"),
    (3_600 * SECOND, &["h", "hr"], "hour"),
    (86_400 * SECOND, &["d"], "day"),
    (604_800 * SECOND, &["w", "wk"], "week"),
];

/// An instant, and the offset with which it was written. `jiff::Timestamp` ends a day before
/// 9999-12-31, which people write for "never".
#[derive(Debug, Clone, Copy)]
pub struct Time {
    pub utc: DateTime,
    pub offset_minutes: i16,
}

impl Time {
    pub const EPOCH: Self = Self::in_utc(civil::datetime(1970, 1, 1, 0, 0, 0, 0));

    pub const fn in_utc(utc: DateTime) -> Self {
        Self { utc, offset_minutes: 0 }
    }

    /// `time.Parse` with the RFC 3339 layout.
    pub fn parse(text: &str) -> Option<Self> {
        let layout = regex!(concat!(
            "^(.{10})T([0-9]{1,2}):([0-9]{2}):([0-9]{2})(?:[.,]([0-9]{1,9})[0-9]*)?",
            "(?:Z|([+-])([01][0-9]|2[0-4]):([0-5][0-9]|60))$",
        ));
        let found = layout.captures(text)?;
        let part = |group| found.get(group).map_or("0", |it| it.as_str());
        let number = |group| part(group).parse::<i8>().ok();
        let nanoseconds = format!("{:0<9}", part(5)).parse().ok()?;
        let clock = civil::Time::new(number(2)?, number(3)?, number(4)?, nanoseconds).ok()?;
        let minutes = i16::from(number(7)?) * 60 + i16::from(number(8)?);
        let offset_minutes = if part(6) == "-" { -minutes } else { minutes };
        let local = DateTime::from_parts(date(part(1))?, clock);
        let utc = local.checked_sub(SignedDuration::from_mins(offset_minutes.into())).ok()?;
        Some(Self { utc, offset_minutes })
    }

    pub fn unix_seconds(self) -> i64 {
        self.utc.duration_since(Self::EPOCH.utc).as_nanos().div_euclid(SECOND.into()) as i64
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let local = self.utc.saturating_add(SignedDuration::from_mins(self.offset_minutes.into()));
        let (sign, minutes) =
            (if self.offset_minutes < 0 { '-' } else { '+' }, self.offset_minutes.abs());
        match minutes {
            0 => write!(f, "{local}Z"),
            _ => write!(f, "{local}{sign}{:02}:{:02}", minutes / 60, minutes % 60),
        }
    }
}

pub fn date(text: &str) -> Option<Date> {
    regex!("^[0-9]{4}-[0-9]{2}-[0-9]{2}$").is_match(text).then(|| text.parse().ok())?
}

/// Looser than RFC 3339: any character may start the fraction, and a second `T` ends the check.
pub fn is_date_time(text: &str) -> bool {
    let clock =
        regex!("^([01][0-9]|2[0-3])(:[0-5][0-9]){2}(.[0-9]+)?([zZ]|[+-][0-9]{2}:[0-9]{2})$");
    let mut parts = text.split(['t', 'T']);
    parts.next().and_then(date).is_some() && parts.next().is_some_and(|it| clock.is_match(it))
}

/// `time.ParseDuration`: `1h30m`, `-1.5s`, `0`.
pub fn duration(text: &str) -> Option<SignedDuration> {
    let mut rest = text.strip_prefix(['-', '+']).unwrap_or(text);
    if rest == "0" {
        return Some(SignedDuration::ZERO);
    }
    let mut total = 0_i128;
    loop {
        let term = regex!(r"^([0-9]*)(?:\.([0-9]*))?(ns|us|µs|μs|ms|s|m|h)").captures(rest)?;
        let (whole, fraction) = (&term[1], term.get(2).map_or("", |it| it.as_str()));
        if whole.is_empty() && fraction.is_empty() {
            return None;
        }
        let unit = unit(&term[3].replace('μ', "µ"))?;
        let whole: u64 = format!("0{whole}").parse().ok()?;
        let fraction: f64 = format!("0.{fraction}0").parse().ok()?;
        total += i128::from(whole) * i128::from(unit) + (fraction * unit as f64).round() as i128;
        let signed = i64::try_from(if text.starts_with('-') { -total } else { total }).ok()?;
        rest = &rest[term[0].len()..];
        if rest.is_empty() {
            return Some(SignedDuration::from_nanos(signed));
        }
    }
}

/// The `duration` format: Go's syntax, or any text in which something like `3 days` occurs.
pub fn loose_duration(text: &str) -> Option<SignedDuration> {
    duration(text).or_else(|| {
        let mut total = None;
        for term in regex!(r"([0-9]+)[\t\n\f\r ]*([A-Za-zµ]+)").captures_iter(text) {
            let count: i64 = term[1].parse().ok()?;
            if let Some(unit) = unit(&term[2].to_lowercase()) {
                total = Some(count.wrapping_mul(unit).wrapping_add(total.unwrap_or(0)));
            }
        }
        total.map(SignedDuration::from_nanos)
    })
}

fn unit(name: &str) -> Option<i64> {
    let found =
        UNITS.iter().find(|(_, symbols, word)| symbols.contains(&name) || name.starts_with(word));
    found.map(|(nanoseconds, ..)| *nanoseconds)
}
