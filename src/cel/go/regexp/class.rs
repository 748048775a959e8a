//! Classes in square brackets.

use regex_syntax::ast::ClassAsciiKind;

use super::{between, escape, refusal, skip};

const INVALID: &str = "invalid character class range";

/// Reads from the opening bracket to the closing one.
pub fn bracketed(rest: &mut &str) -> Result<String, String> {
    let start = *rest;
    let character = |rest: &mut &str| match rest.is_empty() {
        true => refusal("missing closing ]", start),
        false => escape::character(rest),
    };
    skip(rest, "[");
    let negation = if skip(rest, "^") { "^" } else { "" };
    let mut members = String::new();
    // A bracket that comes first is a member.
    while members.is_empty() || !skip(rest, "]") {
        if let Some(class) =
            named(rest)?.map_or_else(|| escape::class(rest), |class| Ok(Some(class)))?
        {
            members += &class;
            continue;
        }
        let range = *rest;
        let low = character(rest)?;
        if rest.len() >= 2 && !rest.starts_with("-]") && skip(rest, "-") {
            let high = character(rest)?;
            if high < low {
                return refusal(INVALID, between(range, rest));
            }
            members += &escape::range(low, high);
        } else {
            members += &escape::literal(low);
        }
    }
    Ok(format!("[{negation}{members}]"))
}

/// Reads `[:alpha:]` or its like, if that is what comes next.
fn named(rest: &mut &str) -> Result<Option<String>, String> {
    let Some((name, after)) = rest.strip_prefix("[:").and_then(|rest| rest.split_once(":]")) else {
        return Ok(None);
    };
    let class = between(rest, after);
    *rest = after;
    match ClassAsciiKind::from_name(name.strip_prefix('^').unwrap_or(name)) {
        Some(_) => Ok(Some(class.to_owned())),
        None => refusal(INVALID, class),
    }
}
