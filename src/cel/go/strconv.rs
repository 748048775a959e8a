//! Numbers and quoted strings, as Go's `strconv` reads and writes them.

use std::num::{IntErrorKind, ParseIntError};
use std::str::FromStr;

use crate::cel::failure::Failure;

/// `%g`: the shortest digits, with an exponent from a million up.
pub fn format_float(number: f64) -> String {
    if number.is_infinite() {
        return if number > 0.0 { "+Inf" } else { "-Inf" }.to_owned();
    }
    let shortest = format!("{number:e}");
    let Some((digits, exponent)) = split_exponent(&shortest) else {
        return shortest;
    };
    if (-4..6).contains(&exponent) {
        let plain = number.to_string();
        let places = plain.split_once('.').map_or(0, |(_, fraction)| fraction.len());
        return rounded_to_even(number, plain, format!("{number:.places$}"));
    }
    let places = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    let text = rounded_to_even(number, shortest, format!("{number:.places$e}"));
    let digits = text.split('e').next().unwrap_or_default();
    format!("{digits}e{exponent:+03}")
}

/// Of two shortest spellings that are equally near, Rust takes the greater and Go the even one.
fn rounded_to_even(number: f64, shortest: String, even: String) -> String {
    if even.parse() == Ok(number) { even } else { shortest }
}

pub fn split_exponent(scientific: &str) -> Option<(&str, i32)> {
    let (digits, exponent) = scientific.split_once('e')?;
    Some((digits, exponent.parse().ok()?))
}

/// `None` if Go refuses the text.
pub fn parse_float(text: &str) -> Result<Option<f64>, Failure> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text).to_ascii_lowercase();
    if unsigned.starts_with("0x") && unsigned.contains('p') {
        return Err(Failure::unsupported("a double is written in hexadecimal"));
    }
    let characters = text.as_bytes();
    let is_digit = |index: usize| characters.get(index).is_some_and(u8::is_ascii_digit);
    let mut underscores = text.match_indices('_');
    if !underscores.all(|(index, _)| is_digit(index.wrapping_sub(1)) && is_digit(index + 1)) {
        return Ok(None);
    }
    Ok(text.replace('_', "").parse().ok().filter(|number: &f64| {
        number.is_finite() || unsigned.starts_with("inf") || text.eq_ignore_ascii_case("nan")
    }))
}

pub fn atoi(text: &str) -> Result<i64, String> {
    parse_integer("Atoi", text)
}

pub fn parse_uint(text: &str) -> Result<u64, String> {
    match text.starts_with('+') {
        true => Err(number_error("ParseUint", text, "invalid syntax")),
        false => parse_integer("ParseUint", text),
    }
}

fn parse_integer<T: FromStr<Err = ParseIntError>>(function: &str, text: &str) -> Result<T, String> {
    text.parse().map_err(|error: ParseIntError| match error.kind() {
        IntErrorKind::PosOverflow | IntErrorKind::NegOverflow => {
            number_error(function, text, "value out of range")
        }
        _ => number_error(function, text, "invalid syntax"),
    })
}

fn number_error(function: &str, text: &str, cause: &str) -> String {
    format!("strconv.{function}: parsing {}: {cause}", quote(text))
}

/// The letter that stands for the character after a backslash.
pub fn short_escape(character: char) -> Option<char> {
    Some(match character {
        '\x07' => 'a',
        '\x08' => 'b',
        '\x0c' => 'f',
        '\n' => 'n',
        '\r' => 'r',
        '\t' => 't',
        '\x0b' => 'v',
        '\\' | '"' => character,
        _ => return None,
    })
}

/// `%q`
pub fn quote(text: &str) -> String {
    quote_bytes(text.as_bytes())
}

pub fn quote_bytes(bytes: &[u8]) -> String {
    let mut quoted = String::from('"');
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match (short_escape(character), u32::from(character)) {
                (Some(letter), _) => quoted.extend(['\\', letter]),
                _ if is_printable(character) => quoted.push(character),
                (_, code @ ..0x80) => quoted += &format!("\\x{code:02x}"),
                (_, code @ ..0x1_0000) => quoted += &format!("\\u{code:04x}"),
                (_, code) => quoted += &format!("\\U{code:08x}"),
            }
        }
        quoted.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02x}")));
    }
    quoted + "\""
}

/// Rust escapes the same characters as Go, as long as they do not start the string.
fn is_printable(character: char) -> bool {
    match character.is_ascii() {
        true => !character.is_ascii_control(),
        false => format!(" {character}").escape_debug().count() == 2,
    }
}
