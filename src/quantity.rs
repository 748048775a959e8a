//! Kubernetes quantities, such as `500m` and `1.5Gi`, with the server's arithmetic and spelling.

use std::{cmp::Ordering, fmt, str::FromStr};

use bigdecimal::{BigDecimal, RoundingMode, Signed, ToPrimitive, Zero, num_bigint::BigInt};

/// The most digits, and the largest exponent, that a quantity may have.
const LIMIT: usize = 10_000;
/// Nothing finer than `1n` is kept.
const FINEST_SCALE: i64 = 9;
/// From 10^-9, in steps of 1,000.
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
/// From 1, in steps of 1,024.
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// An exact amount. Quantities compare by value, and display as the server would store them.
#[derive(Clone, Debug)]
pub struct Quantity {
    amount: BigDecimal,
    /// The server holds the digits in an `int64`. Only then does it ever call the amount an integer.
    compact: bool,
    notation: Notation,
    /// Text that the server takes to be canonical already and keeps, even `+1` or `1.500`.
    spelling: Option<Box<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Notation {
    Decimal,
    Binary,
    Exponent,
}

/// Why text is no quantity, in the server's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum QuantityError {
    #[error(
        "quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'"
    )]
    Format,
    #[error("unable to parse numeric part of quantity")]
    Number,
    #[error("unable to parse quantity's suffix")]
    Suffix,
    /// This limit is ours: the server would try.
    #[error("a quantity may have at most {LIMIT} digits, and an exponent of at most that")]
    TooLarge,
}

impl Quantity {
    /// -1, 0 or 1.
    pub fn sign(&self) -> i64 {
        self.amount.cmp(&BigDecimal::zero()) as i64
    }

    /// The amount, where the server calls it an integer: not for `1.5Gi` or `1000m`, though both are whole.
    pub fn to_i64(&self) -> Option<i64> {
        let whole = self.compact && self.scale() <= 0;
        whole.then(|| self.amount.to_i64()).flatten()
    }

    /// The amount with the server's rounding errors, which come from multiplying by a power of ten.
    pub fn to_f64(&self) -> f64 {
        let (digits, scale) = self.amount.as_bigint_and_scale();
        digits.to_f64().unwrap_or(f64::NAN) * power_of_ten(-scale)
    }

    /// The sum, in this quantity's notation unless it is zero.
    pub fn plus(&self, other: &Self) -> Self {
        let notation = if self.amount.is_zero() { other.notation } else { self.notation };
        let compact = self.compact && other.compact;
        let scale = match (self.amount.is_zero(), other.amount.is_zero()) {
            (_, true) if compact => self.scale(),
            (true, _) if compact => other.scale(),
            _ => self.scale().max(other.scale()),
        };
        let fits = |amount: &BigDecimal| {
            let (digits, _) = amount.with_scale(scale).into_bigint_and_scale();
            digits.to_i64().is_some()
        };
        let amount = (&self.amount + &other.amount).with_scale(scale);
        Self {
            compact: compact && fits(&self.amount) && fits(&other.amount) && fits(&amount),
            amount,
            notation,
            spelling: None,
        }
    }

    /// The difference, in this quantity's notation unless it is zero.
    pub fn minus(&self, other: &Self) -> Self {
        self.plus(&Self { amount: -&other.amount, spelling: None, ..*other })
    }

    /// Rounded away from zero to a multiple of `1m`, as the server does to requests and limits.
    pub fn rounded_to_milli(mut self) -> Self {
        if self.scale() > 3 {
            self.amount = self.amount.with_scale_round(3, RoundingMode::Up);
            self.spelling = None;
        }
        self
    }

    /// The number of decimal places, which is negative for `1k`.
    fn scale(&self) -> i64 {
        self.amount.fractional_digit_count()
    }

    fn write_binary(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (mut digits, _) = self.amount.with_scale(0).into_bigint_and_scale();
        let mut steps = 0;
        while (&digits % 1024u32).is_zero() {
            digits /= 1024u32;
            steps += 1;
        }
        write!(f, "{digits}{}", BINARY_SUFFIXES.get(steps).unwrap_or(&""))
    }

    fn write_decimal(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let shortest = self.amount.normalized();
        let steps = (-shortest.fractional_digit_count()).div_euclid(3);
        let (digits, _) = shortest.with_scale(-3 * steps).into_bigint_and_scale();
        if self.notation == Notation::Exponent && steps != 0 {
            return write!(f, "{digits}e{}", 3 * steps);
        }
        // Past the last suffix the server writes none, and so loses the magnitude.
        let suffix = usize::try_from(steps + 3).ok();
        let suffix = suffix.and_then(|index| DECIMAL_SUFFIXES.get(index));
        write!(f, "{digits}{}", suffix.unwrap_or(&""))
    }
}

/// Go's `math.Pow10`, whose two table look-ups round differently from `powi`.
fn power_of_ten(exponent: i64) -> f64 {
    let exact = |exponent: i64| format!("1e{exponent}").parse().unwrap_or(f64::NAN);
    let (coarse, fine) = (exact(exponent / 32 * 32), exact((exponent % 32).abs()));
    match exponent {
        ..-323 => 0.0,
        -323..0 => coarse / fine,
        0.. => coarse * fine,
    }
}

/// The text of a quantity, taken apart.
struct Parts<'a> {
    negative: bool,
    /// Without leading zeros, but never empty.
    whole: &'a str,
    fraction: &'a str,
    has_digits: bool,
    notation: Notation,
    /// Of two for the binary notation, else of ten.
    exponent: i64,
}

impl<'a> Parts<'a> {
    fn read(text: &'a str) -> Result<Self, QuantityError> {
        let digit = |c: char| c.is_ascii_digit();
        let digits =
            |text: &'a str| text.split_at(text.len() - text.trim_start_matches(digit).len());
        let unsigned = |text: &'a str| text.strip_prefix(['+', '-']).unwrap_or(text);

        let (whole, rest) = digits(unsigned(text));
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), digits);
        let after_letters = suffix.trim_start_matches(|c| "eEinumkKMGTP".contains(c));
        if text.is_empty() || !unsigned(after_letters).chars().all(digit) {
            return Err(QuantityError::Format);
        }
        let (notation, exponent) = read_suffix(suffix).ok_or(QuantityError::Suffix)?;
        if text.len() > LIMIT || exponent.unsigned_abs() > LIMIT as u64 {
            return Err(QuantityError::TooLarge);
        }
        Ok(Self {
            negative: text.starts_with('-'),
            whole: match whole.trim_start_matches('0') {
                "" => "0",
                significant => significant,
            },
            fraction,
            has_digits: !(whole.is_empty() && fraction.is_empty()),
            notation,
            exponent,
        })
    }

    /// Whether the server's estimate says that the digits fit an `int64`.
    fn is_compact(&self) -> bool {
        let (whole, fraction) = (self.whole.len() as i64, self.fraction.len() as i64);
        match self.notation {
            Notation::Binary => fraction == 0 && whole + self.exponent * 3 / 10 <= 14,
            _ => whole + fraction <= 18 && fraction - self.exponent <= FINEST_SCALE,
        }
    }
}

fn read_suffix(suffix: &str) -> Option<(Notation, i64)> {
    let steps = |suffixes: &[&str]| suffixes.iter().position(|known| *known == suffix);
    if let Some(steps) = steps(&DECIMAL_SUFFIXES) {
        Some((Notation::Decimal, 3 * steps as i64 - 9))
    } else if let Some(steps) = steps(&BINARY_SUFFIXES) {
        Some((Notation::Binary, 10 * steps as i64))
    } else {
        let exponent = suffix.strip_prefix(['e', 'E'])?.parse().ok()?;
        Some((Notation::Exponent, exponent))
    }
}

impl FromStr for Quantity {
    type Err = QuantityError;

    fn from_str(text: &str) -> Result<Self, QuantityError> {
        let parts = Parts::read(text)?;
        let compact = parts.is_compact();
        if !compact && !parts.has_digits {
            return Err(QuantityError::Number);
        }
        let written = [parts.whole, parts.fraction].concat();
        let digits: BigInt = written.parse().map_err(|_| QuantityError::Number)?;
        let places = parts.fraction.len() as i64;
        let mut notation = parts.notation;

        let (mut amount, looks_canonical) = if notation == Notation::Binary {
            let odd = !(&digits % 8u32).is_zero();
            (BigDecimal::new(digits << parts.exponent, places), odd)
        } else {
            let scale = places - parts.exponent;
            let tight = !written.ends_with("000") && !written.starts_with('0');
            (BigDecimal::new(digits, scale), tight && scale % 3 == 0)
        };
        if !compact && !amount.is_zero() {
            amount = amount.with_scale_round(FINEST_SCALE, RoundingMode::Up);
            if notation == Notation::Binary {
                amount = amount.min(i64::MAX.into());
                if amount < 1 {
                    notation = Notation::Decimal;
                }
            }
        }
        Ok(Self {
            amount: if parts.negative { -amount } else { amount },
            compact,
            notation,
            spelling: (compact && looks_canonical).then(|| text.into()),
        })
    }
}

impl From<i64> for Quantity {
    fn from(amount: i64) -> Self {
        Self { amount: amount.into(), compact: true, notation: Notation::Exponent, spelling: None }
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(spelling) = &self.spelling {
            f.write_str(spelling)
        } else if self.amount.is_zero() {
            f.write_str("0")
        } else if self.notation == Notation::Binary
            && self.amount.is_integer()
            && Signed::abs(&self.amount) >= 1024
        {
            self.write_binary(f)
        } else {
            self.write_decimal(f)
        }
    }
}

impl Ord for Quantity {
    fn cmp(&self, other: &Self) -> Ordering {
        self.amount.cmp(&other.amount)
    }
}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.amount == other.amount
    }
}

impl Eq for Quantity {}

#[cfg(test)]
mod tests {
    use super::*;

    fn quantity(text: &str) -> Quantity {
        text.parse().unwrap()
    }

    #[test]
    fn spelling_is_the_servers() {
        for (text, canonical) in [
            ("0.5", "500m"),
            ("1000m", "1"),
            ("1.5Gi", "1536Mi"),
            ("1024Mi", "1Gi"),
            ("0.5Ki", "512"),
            ("0.0001Ki", "102400u"),
            ("12000", "12k"),
            ("1e4", "10e3"),
            ("-0.10", "-100m"),
            ("0Gi", "0"),
            ("Mi", "0"),
            ("+1", "+1"),
            ("1.500", "1.500"),
            ("0.1n", "1n"),
            ("100Ei", "9223372036854775807"),
        ] {
            assert_eq!(quantity(text).to_string(), canonical, "{text}");
        }
    }

    #[test]
    fn bad_text_gets_the_servers_error() {
        for (text, error) in [
            ("", QuantityError::Format),
            ("1 Gi", QuantityError::Format),
            ("1.2.3", QuantityError::Format),
            ("1K", QuantityError::Suffix),
            ("1e", QuantityError::Suffix),
            ("Ei", QuantityError::Number),
            ("1e-2000000000", QuantityError::TooLarge),
        ] {
            assert_eq!(text.parse::<Quantity>(), Err(error), "{text}");
        }
    }

    #[test]
    fn only_compact_whole_amounts_are_integers() {
        assert_eq!(quantity("2Ki").to_i64(), Some(2048));
        assert_eq!(quantity("1.5k").to_i64(), Some(1500));
        for text in ["1.5Gi", "1000m", "1.0", "10E"] {
            assert_eq!(quantity(text).to_i64(), None, "{text}");
        }
        assert_eq!(Quantity::from(i64::MAX).plus(&1.into()).to_i64(), None);
    }

    #[test]
    fn arithmetic_is_exact() {
        assert_eq!(quantity("1").plus(&quantity("500m")), quantity("1.5"));
        assert_eq!(quantity("1Gi").minus(&quantity("1Mi")).to_string(), "1023Mi");
        assert_eq!(quantity("1").minus(&quantity("1k")).sign(), -1);
        assert!(quantity("1Gi") > quantity("1G"));
        assert_eq!(quantity("1500m").to_f64(), 1.5);
        assert_eq!(quantity("1100u").rounded_to_milli().to_string(), "2m");
    }
}
