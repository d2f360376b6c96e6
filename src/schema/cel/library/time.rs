//! Timestamps and durations.

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::function::{Answer, Library};
use crate::schema::cel::error::overflow;
use crate::schema::cel::{EvalError, Meter, Outcome, Val, error};
use crate::schema::go::time::{self, Time};

pub const LIBRARY: Library = Library {
    names: "timestamp duration _+_ _-_ -_ getFullYear getMonth getDayOfYear getDayOfMonth getDate \
            getDayOfWeek getHours getMinutes getSeconds getMilliseconds",
    call,
};

fn call(name: &str, args: &[Val], _: &mut Meter) -> Answer {
    use Val::{Duration, Int, Text};
    Ok(Some(match (name, args) {
        ("timestamp", [value @ Val::Time(_)]) | ("duration", [value @ Duration(_)]) => {
            value.clone()
        }
        ("timestamp", [Text(text)]) => {
            let time = Time::parse(text).ok_or_else(|| error("a string is not a timestamp"))?;
            later(time, SignedDuration::ZERO)?
        }
        ("timestamp", [Int(seconds)]) => later(Time::EPOCH, SignedDuration::from_secs(*seconds))?,
        ("duration", [Text(text)]) => {
            Duration(time::duration(text).ok_or_else(|| error("a string is not a duration"))?)
        }
        ("_+_", [Duration(a), Duration(b)]) => duration(*a + *b)?,
        ("_-_", [Duration(a), Duration(b)]) => duration(*a - *b)?,
        ("-_", [Duration(span)]) => duration(-*span)?,
        ("_+_", [Val::Time(time), Duration(span)] | [Duration(span), Val::Time(time)]) => {
            later(*time, *span)?
        }
        ("_-_", [Val::Time(time), Duration(span)]) => later(*time, -*span)?,
        ("_-_", [Val::Time(a), Val::Time(b)]) => duration(a.utc.duration_since(b.utc))?,
        ("getHours", [Duration(span)]) => Int(span.as_hours()),
        ("getMinutes", [Duration(span)]) => Int(span.as_mins()),
        ("getSeconds", [Duration(span)]) => Int(span.as_secs()),
        ("getMilliseconds", [Duration(span)]) => Int(span.as_millis() as i64),
        (_, [Val::Time(time)]) => return Ok(part(name, time.utc)),
        (_, [Val::Time(time), Text(zone)]) if name.starts_with("get") => {
            return Ok(part(name, in_zone(*time, zone)?));
        }
        _ => return Ok(None),
    }))
}

/// Go counts nanoseconds in 64 bits.
fn duration(span: SignedDuration) -> Outcome {
    i64::try_from(span.as_nanos()).map(|_| Val::Duration(span)).map_err(|_| overflow())
}

fn later(time: Time, span: SignedDuration) -> Outcome {
    let utc = time.utc.checked_add(span).ok().filter(|it| it.year() >= 1).ok_or_else(overflow)?;
    Ok(Val::Time(Time { utc, ..time }))
}

/// `zone` is an offset such as `-08:00` or a name such as `Europe/Paris`.
fn in_zone(time: Time, zone: &str) -> Outcome<DateTime> {
    let unknown =
        || EvalError::Unsupported("a time zone that this machine does not know".to_owned());
    let offset = match zone.split_once(':') {
        Some((hours, minutes)) => {
            let parts = hours.parse::<i16>().ok().zip(minutes.parse::<i16>().ok());
            let (hours, minutes) = parts.ok_or_else(|| error("a time zone is malformed"))?;
            let minutes = i64::from(minutes) * if zone.starts_with('-') { -1 } else { 1 };
            SignedDuration::from_mins(i64::from(hours) * 60 + minutes)
        }
        None if zone.is_empty() || zone == "UTC" => SignedDuration::ZERO,
        None => {
            let instant = Timestamp::from_second(time.unix_seconds()).map_err(|_| unknown())?;
            let offset = TimeZone::get(zone).map_err(|_| unknown())?.to_offset(instant);
            SignedDuration::from_secs(offset.seconds().into())
        }
    };
    time.utc.checked_add(offset).map_err(|_| unknown())
}

fn part(name: &str, time: DateTime) -> Option<Val> {
    Some(Val::Int(match name {
        "getFullYear" => time.year().into(),
        "getMonth" => i64::from(time.month()) - 1,
        "getDayOfYear" => i64::from(time.day_of_year()) - 1,
        "getDayOfMonth" => i64::from(time.day()) - 1,
        "getDate" => time.day().into(),
        "getDayOfWeek" => time.weekday().to_sunday_zero_offset().into(),
        "getHours" => time.hour().into(),
        "getMinutes" => time.minute().into(),
        "getSeconds" => time.second().into(),
        "getMilliseconds" => time.millisecond().into(),
        _ => return None,
    }))
}
