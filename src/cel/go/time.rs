//! Durations, timestamps and time zones, as Go's `time` reads and writes them.

use std::fmt;
use std::ops::RangeInclusive;

use chrono::{DateTime, NaiveDate, NaiveDateTime, TimeDelta, Timelike, Utc};
use chrono_tz::Tz;

use super::strconv::atoi;
use crate::cel::failure::Failure;

pub const MILLISECOND: i64 = 1_000_000;
pub const SECOND: i64 = 1_000 * MILLISECOND;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;

/// The years 1 to 9999, in seconds since 1970.
const SECONDS: RangeInclusive<i64> = -62_135_596_800..=253_402_300_799;
const OVERFLOW: &str = "timestamp overflow";

pub fn in_units(nanoseconds: i64, unit: i64) -> f64 {
    (nanoseconds / unit) as f64 + (nanoseconds % unit) as f64 / unit as f64
}

fn split_digits(text: &str) -> (&str, &str) {
    let rest = text.trim_start_matches(|character: char| character.is_ascii_digit());
    text.split_at(text.len() - rest.len())
}

/// Reads `-1h30.5m`, into nanoseconds.
pub fn parse_duration(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let mut total: i128 = 0;
    loop {
        let (whole, after) = split_digits(rest);
        let (fraction, after) = after.strip_prefix('.').map_or(("", after), split_digits);
        let end = after.find(|next: char| next == '.' || next.is_ascii_digit());
        let unit;
        (unit, rest) = after.split_at(end.unwrap_or(after.len()));
        let unit = match unit {
            _ if whole.is_empty() && fraction.is_empty() => return None,
            "ns" => 1,
            "us" | "µs" | "μs" => 1_000,
            "ms" => MILLISECOND,
            "s" => SECOND,
            "m" => MINUTE,
            "h" => HOUR,
            _ => return None,
        };
        let number = |digits: &str| format!("0{digits}").parse::<u64>().ok();
        let fraction = &fraction[..fraction.len().min(18)];
        let scale = 10_f64.powi(fraction.len() as i32);
        let part = (number(fraction)? as f64 * (unit as f64 / scale)) as i128;
        total = total.checked_add(i128::from(number(whole)?) * i128::from(unit) + part)?;
        if rest.is_empty() {
            return (if text.starts_with('-') { -total } else { total }).try_into().ok();
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Timestamp {
    pub utc: DateTime<Utc>,
    /// Minutes east of UTC. It shows only in `string(…)`.
    offset: i16,
}

impl Timestamp {
    pub fn from_seconds(seconds: i64) -> Result<Self, Failure> {
        let utc = DateTime::from_timestamp(seconds, 0).ok_or(OVERFLOW)?;
        Self { utc, offset: 0 }.in_range()
    }

    /// RFC 3339, but Go also takes an hour of one digit and a decimal comma, and no leap second.
    pub fn parse(text: &str) -> Option<Self> {
        let mut rest = text;
        let mut number = |lengths: RangeInclusive<usize>, then: &str| {
            let (digits, after) = split_digits(rest);
            rest = after.strip_prefix(then).filter(|_| lengths.contains(&digits.len()))?;
            digits.parse::<u32>().ok()
        };
        let (year, month, day) = (number(4..=4, "-")?, number(2..=2, "-")?, number(2..=2, "T")?);
        let (hour, minute, second) = (number(1..=2, ":")?, number(2..=2, ":")?, number(2..=2, "")?);
        let (nanosecond, zone) = match rest.strip_prefix(['.', ',']).map(split_digits) {
            Some(("", _)) => return None,
            Some((digits, zone)) => (format!("{digits:0<9.9}").parse().ok()?, zone),
            None => (0, rest),
        };
        let offset = parse_offset(zone)?;
        let local = NaiveDate::from_ymd_opt(year.cast_signed(), month, day)?
            .and_hms_nano_opt(hour, minute, second, nanosecond)?;
        let utc = local.and_utc() - TimeDelta::minutes(offset.into());
        Some(Self { utc, offset })
    }

    pub fn in_range(self) -> Result<Self, Failure> {
        match SECONDS.contains(&self.utc.timestamp()) {
            true => Ok(self),
            false => Err(OVERFLOW.into()),
        }
    }

    pub fn is_zero(self) -> bool {
        self.utc.timestamp() == *SECONDS.start() && self.utc.nanosecond() == 0
    }

    pub fn plus(self, nanoseconds: i64) -> Result<Self, Failure> {
        let utc = self.utc + TimeDelta::nanoseconds(nanoseconds);
        Self { utc, ..self }.in_range()
    }

    /// The zone is a name such as `Europe/Paris`, or an offset such as `-08:00`.
    pub fn in_zone(self, zone: &str) -> Result<NaiveDateTime, Failure> {
        let Some((hours, minutes)) = zone.split_once(':') else {
            return self.in_named_zone(zone);
        };
        let (hours, minutes) = (atoi(hours)?, atoi(minutes)?);
        let sign = if zone.starts_with('-') { -1 } else { 1 };
        let offset = i128::from(hours) * 60 + i128::from(minutes) * sign;
        let offset = i64::try_from(offset * i128::from(MINUTE))
            .map_err(|_| Failure::unsupported("a time zone is centuries away from UTC"))?;
        Ok(self.utc.naive_utc() + TimeDelta::nanoseconds(offset))
    }

    fn in_named_zone(self, name: &str) -> Result<NaiveDateTime, Failure> {
        // The rules for summer time are built in only up to this year.
        const START_OF_2100: i64 = 4_102_444_800;
        match name {
            "" | "UTC" => Ok(self.utc.naive_utc()),
            "Local" => Err(Failure::unsupported("the server's own time zone is not known")),
            _ if name.contains("..") || name.starts_with(['/', '\\']) => {
                Err("time: invalid location name".into())
            }
            _ => {
                let zone: Tz = name.parse().map_err(|_| format!("unknown time zone {name}"))?;
                match self.utc.timestamp() < START_OF_2100 {
                    true => Ok(self.utc.with_timezone(&zone).naive_local()),
                    false => Err(Failure::unsupported("time zones are known only until 2100")),
                }
            }
        }
    }
}

fn parse_offset(zone: &str) -> Option<i16> {
    if zone == "Z" {
        return Some(0);
    }
    let two_digits = |text: &str, most: i16| match split_digits(text) {
        (digits, "") if digits.len() == 2 => {
            digits.parse::<i16>().ok().filter(|number| *number <= most)
        }
        _ => None,
    };
    let (hours, minutes) = zone.strip_prefix(['+', '-'])?.split_once(':')?;
    let offset = two_digits(hours, 24)? * 60 + two_digits(minutes, 60)?;
    Some(if zone.starts_with('-') { -offset } else { offset })
}

/// RFC 3339, with no trailing zeros in the fraction.
impl fmt::Display for Timestamp {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let local = self.utc.naive_utc() + TimeDelta::minutes(self.offset.into());
        let digits = local.format("%Y-%m-%dT%H:%M:%S%.9f").to_string();
        let digits = digits.trim_start_matches('+').trim_end_matches('0').trim_end_matches('.');
        let (hours, minutes) = (self.offset.abs() / 60, self.offset.abs() % 60);
        match self.offset {
            0 => write!(formatter, "{digits}Z"),
            ..0 => write!(formatter, "{digits}-{hours:02}:{minutes:02}"),
            _ => write!(formatter, "{digits}+{hours:02}:{minutes:02}"),
        }
    }
}
