//! URLs as Go's `net/url` reads them: with none of the mending that a browser's parser does.

use std::fmt;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use super::netip;
use super::strconv::{quote, quote_bytes};
use crate::cel::failure::Failure;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');
const ESCAPED_IN_USER: &AsciiSet = &RESERVED
    .remove(b'$')
    .remove(b'&')
    .remove(b'+')
    .remove(b',')
    .remove(b';')
    .remove(b'=');
const ESCAPED_IN_PATH: &AsciiSet = &ESCAPED_IN_USER.remove(b'/').remove(b':').remove(b'@');

/// Besides letters and digits.
const PLAIN_IN_HOST: &[u8] = b"-_.~!$&'()*+,;=:[]<>\"";
const PLAIN_IN_PATH: &[u8] = b"-_.~!$&'()*+,;=:@[]%/";
const PLAIN_IN_USER: &[u8] = b"-_.~!$&'()*+,;=:@%";

#[derive(Debug, Default)]
pub struct Url {
    pub scheme: String,
    /// What follows the scheme if no slash does, as in `mailto:a@example.com`.
    opaque: String,
    /// `None` where there is no `//`.
    user: Option<String>,
    pub host: Vec<u8>,
    pub escaped_path: String,
    query: Option<String>,
    fragment: Vec<u8>,
}

impl Url {
    /// An absolute URL or path, as it comes in an HTTP request, where `#` is nothing special.
    pub fn parse_request(text: &str) -> Result<Self, Failure> {
        let url = Self::read(text, true).map_err(|cause| refusal(text, &cause))?;
        let is_ipv6 = |name: &[u8]| {
            let address = netip::parse_address(&String::from_utf8_lossy(name));
            address.is_ok_and(|(address, _)| address.is_ipv6())
        };
        match url.host.starts_with(b"[") && !is_ipv6(url.name_and_port().0) {
            true => Err(Failure::unsupported(
                "a URL has no IPv6 address in its brackets, which only some builds of the server mind",
            )),
            false => Ok(url),
        }
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let (rest, fragment) = text.split_once('#').unwrap_or((text, ""));
        let url = Self::read(rest, false).map_err(|cause| refusal(rest, &cause))?;
        let fragment = unescape(fragment).map_err(|cause| refusal(text, &cause))?;
        Ok(Self { fragment, ..url })
    }

    fn read(text: &str, is_request: bool) -> Result<Self, String> {
        match text {
            _ if text.bytes().any(|byte| byte.is_ascii_control()) => {
                return Err("net/url: invalid control character in URL".to_owned());
            }
            "" if is_request => return Err("empty url".to_owned()),
            _ if text.starts_with(':') => return Err("missing protocol scheme".to_owned()),
            _ => {}
        }
        let (scheme, rest) = text
            .split_once(':')
            .filter(|(scheme, _)| is_scheme(scheme))
            .unwrap_or(("", text));
        let (mut path, query) = match rest.split_once('?') {
            Some((path, query)) => (path, Some(query.to_owned())),
            None => (rest, None),
        };
        let mut url = Self {
            scheme: scheme.to_ascii_lowercase(),
            query,
            ..Self::default()
        };
        if text == "*" {
            url.escaped_path = text.to_owned();
            return Ok(url);
        }
        if !path.starts_with('/') {
            if scheme.is_empty() {
                return Err("invalid URI for request".to_owned());
            }
            url.opaque = path.to_owned();
            return Ok(url);
        }
        let may_have_host = !scheme.is_empty() || !(is_request || path.starts_with("///"));
        if let Some(rest) = path.strip_prefix("//").filter(|_| may_have_host) {
            let authority;
            (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
            url.host = parse_host(host)?;
            url.user = Some(parse_user(user)?);
        }
        let decoded = unescape(path)?;
        url.escaped_path = match is_plain(path, PLAIN_IN_PATH) {
            true => path.to_owned(),
            false => percent_encode(&decoded, ESCAPED_IN_PATH).to_string(),
        };
        Ok(url)
    }

    /// The name has no brackets.
    pub fn name_and_port(&self) -> (&[u8], &[u8]) {
        let colon = self.host.iter().rposition(|byte| *byte == b':');
        let (name, port) = colon
            .map(|colon| (&self.host[..colon], &self.host[colon + 1..]))
            .filter(|(_, port)| port.iter().all(u8::is_ascii_digit))
            .unwrap_or((&self.host, &[]));
        match name {
            [b'[', address @ .., b']'] => (address, port),
            _ => (name, port),
        }
    }

    /// Malformed pairs are left out.
    pub fn query_pairs(&self) -> impl Iterator<Item = (Vec<u8>, Vec<u8>)> {
        let pairs = self.query.as_deref().unwrap_or("").split('&');
        let decode = |text: &str| unescape(&text.replace('+', " ")).ok();
        pairs
            .filter(|pair| !pair.is_empty() && !pair.contains(';'))
            .filter_map(move |pair| {
                let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
                Some((decode(key)?, decode(value)?))
            })
    }
}

/// The same for any two URLs that the server calls equal.
impl fmt::Display for Url {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.scheme, self.opaque)?;
        if let Some(user) = &self.user {
            write!(formatter, "//{user}@{}", self.host.escape_ascii())?;
        }
        formatter.write_str(&self.escaped_path)?;
        if let Some(query) = &self.query {
            write!(formatter, "?{query}")?;
        }
        write!(formatter, "#{}", self.fragment.escape_ascii())
    }
}

fn refusal(text: &str, cause: &str) -> String {
    format!("parse {}: {cause}", quote(text))
}

fn is_plain(text: &str, marks: &[u8]) -> bool {
    text.bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || marks.contains(&byte))
}

fn is_scheme(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic()) && is_plain(text, b"+-.")
}

/// Checks the escape at the start of `rest`.
fn check_escape(rest: &[u8], allow: impl Fn(u8) -> bool) -> Result<(), String> {
    let escape = &rest[..rest.len().min(3)];
    match percent_encoding::percent_decode(escape).collect::<Vec<_>>()[..] {
        [byte] if escape.len() == 3 && allow(byte) => Ok(()),
        _ => Err(format!("invalid URL escape {}", quote_bytes(escape))),
    }
}

fn unescape(text: &str) -> Result<Vec<u8>, String> {
    for (index, _) in text.match_indices('%') {
        check_escape(&text.as_bytes()[index..], |_| true)?;
    }
    Ok(percent_decode_str(text).collect())
}

fn parse_user(text: &str) -> Result<String, String> {
    if !is_plain(text, PLAIN_IN_USER) {
        return Err("net/url: invalid userinfo".to_owned());
    }
    let escaped =
        |part| Ok::<_, String>(percent_encode(&unescape(part)?, ESCAPED_IN_USER).to_string());
    let parts: Result<Vec<_>, _> = text.splitn(2, ':').map(escaped).collect();
    Ok(parts?.join(":"))
}

fn parse_host(text: &str) -> Result<Vec<u8>, String> {
    let (bracketed, port) = match text.strip_prefix('[') {
        Some(rest) => {
            let (address, port) = rest.rsplit_once(']').ok_or("missing ']' in host")?;
            (Some(address), port)
        }
        None => (None, text.rfind(':').map_or("", |colon| &text[colon..])),
    };
    let digits = port.strip_prefix(':');
    if !port.is_empty()
        && !digits.is_some_and(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))
    {
        return Err(format!("invalid port {} after host", quote(port)));
    }
    let Some(address) = bracketed else {
        return unescape_host(text, false);
    };
    let (address, zone) = address.split_at(address.find("%25").unwrap_or(address.len()));
    let (address, zone) = (unescape_host(address, false)?, unescape_host(zone, true)?);
    Ok([b"[", &address[..], &zone, b"]", port.as_bytes()].concat())
}

/// A host may escape only what is not ASCII, and a zone only what it need not.
fn unescape_host(text: &str, is_zone: bool) -> Result<Vec<u8>, String> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || PLAIN_IN_HOST.contains(&byte);
    let may_be_escaped = |byte: u8| match is_zone {
        true => byte == b'%' || byte == b' ' || is_plain(byte),
        false => byte == b'%' || !byte.is_ascii(),
    };
    for (index, byte) in text.bytes().enumerate() {
        if byte == b'%' {
            check_escape(&text.as_bytes()[index..], may_be_escaped)?;
        } else if byte.is_ascii() && !is_plain(byte) {
            return Err(format!(
                "invalid character {} in host name",
                quote_bytes(&[byte])
            ));
        }
    }
    Ok(percent_decode_str(text).collect())
}
