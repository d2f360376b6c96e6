//! Units of size and of time.

use super::vocabulary;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unit {
    /// In mebibytes. GB and GiB are one, as they are in the fields of most clouds.
    Size(f64),
    /// In seconds. None for a month and a year, which have no one length.
    Time(Option<f64>),
}

impl Unit {
    pub const GIBIBYTE: Self = Self::Size(1024.0);

    pub fn called(word: &str) -> Option<Self> {
        let seconds = |count: u32| Self::Time(Some(count.into()));
        Some(match vocabulary::singular(word) {
            "mb" | "mib" | "mi" | "megabyte" => Self::Size(1.0),
            "gb" | "gib" | "gi" | "gig" | "gigabyte" => Self::GIBIBYTE,
            "tb" | "tib" | "ti" | "terabyte" => Self::Size(1024.0 * 1024.0),
            "s" | "sec" | "second" => seconds(1),
            "minute" => seconds(60),
            "h" | "hr" | "hrs" | "hour" => seconds(3600),
            "d" | "day" => seconds(86_400),
            "week" => seconds(7 * 86_400),
            "month" | "year" => Self::Time(None),
            _ => return None,
        })
    }

    pub fn is_size(self) -> bool {
        matches!(self, Self::Size(_))
    }

    /// `number` of this unit, in another.
    pub fn convert(self, number: f64, to: Self) -> Option<f64> {
        match (self, to) {
            (Self::Size(from), Self::Size(to)) => Some(number * from / to),
            (Self::Time(from), Self::Time(to)) => Some(number * from? / to?),
            _ => None,
        }
    }
}
