//! What follows a backslash.

use super::{between, next_character, refusal, skip};

/// Any other four letters that the `regex` crate takes for a script are a code, such as `Grek`.
const SCRIPTS_OF_FOUR_LETTERS: [&str; 9] =
    ["Ahom", "Cham", "Kawi", "Lisu", "Miao", "Modi", "Newa", "Thai", "Toto"];

/// A class with no members. Go lets a pattern name surrogates, which no text holds.
const NOTHING: &str = r"\P{Any}";

/// A code point in a form that means itself, inside a class or out.
pub fn literal(code: u32) -> String {
    match char::from_u32(code) {
        Some(character) if character.is_ascii_alphanumeric() => character.to_string(),
        Some(_) => format!("\\x{{{code:x}}}"),
        None => NOTHING.to_owned(),
    }
}

/// The members of a class from one code point to another.
pub fn range(low: u32, high: u32) -> String {
    let first = char::from_u32(low).unwrap_or('\u{e000}');
    let last = char::from_u32(high).unwrap_or('\u{d7ff}');
    match first <= last {
        true => format!("{}-{}", literal(first.into()), literal(last.into())),
        false => NOTHING.to_owned(),
    }
}

/// Reads a character, or an escape that stands for one.
pub fn character(rest: &mut &str) -> Result<u32, String> {
    let start = *rest;
    let first = next_character(rest).unwrap_or_default();
    if first != '\\' {
        return Ok(first.into());
    }
    let Some(letter) = next_character(rest) else {
        return refusal("trailing backslash at end of expression", "");
    };
    let is_octal = |character: char| character.is_digit(8);
    let code = match letter {
        // A single digit would be a back reference.
        '0'..='7' if letter == '0' || rest.starts_with(is_octal) => {
            let more = rest.chars().take(2).take_while(|next| is_octal(*next)).count();
            *rest = &rest[more..];
            u32::from_str_radix(&start[1..2 + more], 8).ok()
        }
        'x' => hexadecimal(rest),
        'a' => Some(0x07),
        'f' => Some(0x0c),
        'n' => Some(0x0a),
        'r' => Some(0x0d),
        't' => Some(0x09),
        'v' => Some(0x0b),
        _ => (letter.is_ascii() && !letter.is_ascii_alphanumeric()).then_some(letter.into()),
    };
    code.map_or_else(|| refusal("invalid escape sequence", between(start, rest)), Ok)
}

/// `41` or `{1F600}`
fn hexadecimal(rest: &mut &str) -> Option<u32> {
    if !skip(rest, "{") {
        let (high, low) = (next_character(rest)?, next_character(rest)?);
        return Some(high.to_digit(16)? * 16 + low.to_digit(16)?);
    }
    let mut code = None;
    loop {
        match next_character(rest)? {
            '}' => return code,
            digit => code = Some(code.unwrap_or(0) * 16 + digit.to_digit(16)?),
        }
        code.filter(|code| *code <= char::MAX.into())?;
    }
}

/// Reads `\d`, `\p{Greek}` or their like, if that is what comes next.
pub fn class(rest: &mut &str) -> Result<Option<String>, String> {
    let class = match rest.get(..2) {
        Some(r"\d") => "[0-9]",
        Some(r"\D") => "[^0-9]",
        Some(r"\s") => r"[\t\n\f\r ]",
        Some(r"\S") => r"[^\t\n\f\r ]",
        Some(r"\w") => "[0-9A-Za-z_]",
        Some(r"\W") => "[^0-9A-Za-z_]",
        Some(r"\p" | r"\P") => return unicode_class(rest).map(Some),
        _ => return Ok(None),
    };
    *rest = &rest[2..];
    Ok(Some(class.to_owned()))
}

fn unicode_class(rest: &mut &str) -> Result<String, String> {
    const INVALID: &str = "invalid character class range";
    let start = *rest;
    *rest = &rest[2..];
    let mut name = match next_character(rest) {
        Some('{') => {
            let Some((name, after)) = rest.split_once('}') else {
                return refusal(INVALID, start);
            };
            *rest = after;
            name
        }
        _ => between(&start[2..], rest),
    };
    let is_negated = start.starts_with(r"\P") != skip(&mut name, "^");
    if name == "Cs" {
        return Ok(if is_negated { r"\p{Any}" } else { NOTHING }.to_owned());
    }
    // Go knows only the short names of categories, and the long names of scripts.
    let property = match name {
        "Any" => "",
        _ if name.len() <= 2 && name != "Yi" => "gc=",
        _ => "sc=",
    };
    let class = format!("\\{}{{{property}{name}}}", if is_negated { 'P' } else { 'p' });
    let is_code = name.len() == 4 && !SCRIPTS_OF_FOUR_LETTERS.contains(&name);
    let is_name = !is_code
        && name.starts_with(|first: char| first.is_ascii_uppercase())
        && name.bytes().skip(1).take(1).all(|second| second.is_ascii_lowercase())
        && name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
    match is_name && regex_syntax::parse(&class).is_ok() {
        true => Ok(class),
        false => refusal(INVALID, between(start, rest)),
    }
}
