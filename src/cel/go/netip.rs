//! Addresses and prefixes. Rust's parser accepts what Go's `netip` does, but does not say why not.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use super::strconv::quote;

/// An address, and whether it came with a zone such as `%eth0`.
pub fn parse_address(text: &str) -> Result<(IpAddr, bool), String> {
    let (address, zone) = match text.split_once('%') {
        Some((address, zone)) if !zone.is_empty() => (address, true),
        _ => (text, false),
    };
    match address.parse::<IpAddr>() {
        Ok(address) if address.is_ipv6() || !zone => Ok((address, zone)),
        _ => Err(format!("ParseAddr({}): {}", quote(text), fault(text))),
    }
}

fn fault(text: &str) -> String {
    let found = match text.matches(['.', ':', '%']).next() {
        Some(".") => ipv4_fault(text),
        Some(":") => ipv6_fault(text),
        Some(_) => Some("missing IPv6 address".to_owned()),
        None => None,
    };
    found.unwrap_or_else(|| "unable to parse IP".to_owned())
}

fn at(cause: &str, rest: &str) -> Option<String> {
    Some(format!("{cause} (at {})", quote(rest)))
}

fn ipv4_fault(text: &str) -> Option<String> {
    let (mut value, mut digits, mut dots) = (0, 0, 0);
    for (index, character) in text.char_indices() {
        let rest = &text[index..];
        match character.to_digit(10) {
            Some(_) if digits == 1 && value == 0 => {
                return Some("IPv4 field has octet with leading zero".to_owned());
            }
            Some(digit) if value * 10 + digit > 255 => {
                return Some("IPv4 field has value >255".to_owned());
            }
            Some(digit) => (value, digits) = (value * 10 + digit, digits + 1),
            None if character != '.' => return at("unexpected character", rest),
            None if digits == 0 || rest == "." => {
                return at("IPv4 field must have at least one digit", rest);
            }
            None if dots == 3 => return Some("IPv4 address too long".to_owned()),
            None => (value, digits, dots) = (0, 0, dots + 1),
        }
    }
    (dots < 3).then(|| "IPv4 address too short".to_owned())
}

fn ipv6_fault(text: &str) -> Option<String> {
    let address = match text.split_once('%') {
        Some((_, "")) => return Some("zone must be a non-empty string".to_owned()),
        Some((address, _)) => address,
        None => text,
    };
    let mut has_gap = address.starts_with("::");
    let mut rest = address.strip_prefix("::").unwrap_or(address);
    let mut groups = 0;
    while groups < 8 {
        let after = rest.trim_start_matches(|character: char| character.is_ascii_hexdigit());
        match rest.len() - after.len() {
            0 => {
                return at("each colon-separated field must have at least one digit", rest);
            }
            5.. => return at("each group must have 4 or less digits", rest),
            _ => {}
        }
        if after.starts_with('.') {
            if !has_gap && groups != 6 {
                return at(
                    "embedded IPv4 address must replace the final 2 fields of the address",
                    rest,
                );
            }
            if groups > 6 {
                return at(
                    "too many hex fields to fit an embedded IPv4 at the end of the address",
                    rest,
                );
            }
            return ipv4_fault(rest).or_else(|| length_fault(groups + 2, has_gap));
        }
        groups += 1;
        rest = match after.strip_prefix(':') {
            None if after.is_empty() => return length_fault(groups, has_gap),
            None => return at("unexpected character, want colon", after),
            Some("") => return at("colon must be followed by more characters", after),
            Some(rest) if !rest.starts_with(':') => rest,
            Some(rest) if has_gap => return at("multiple :: in address", rest),
            Some(":") => return length_fault(groups, true),
            Some(rest) => {
                has_gap = true;
                &rest[1..]
            }
        };
    }
    at("trailing garbage after address", rest)
}

fn length_fault(groups: usize, has_gap: bool) -> Option<String> {
    match (groups < 8, has_gap) {
        (true, false) => Some("address string too short".to_owned()),
        (false, true) => Some("the :: must expand to at least one field of zeros".to_owned()),
        _ => None,
    }
}

pub fn is_link_local_unicast(address: &IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    }
}

pub fn is_link_local_multicast(address: &IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => matches!(address.octets(), [224, 0, 0, _]),
        IpAddr::V6(address) => address.segments()[0] & 0xff0f == 0xff02,
    }
}

/// Private ranges count as global.
pub fn is_global_unicast(address: &IpAddr) -> bool {
    let is_special = address.is_unspecified() || address.is_loopback() || address.is_multicast();
    !is_special && *address != Ipv4Addr::BROADCAST && !is_link_local_unicast(address)
}

/// The address keeps the bits beyond the length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Prefix {
    pub address: IpAddr,
    pub length: u8,
}

impl Prefix {
    pub fn parse(text: &str) -> Result<Self, String> {
        let refusal = |cause: &str| format!("netip.ParsePrefix({}): {cause}", quote(text));
        let (address, digits) = text.rsplit_once('/').ok_or_else(|| refusal("no '/'"))?;
        let (address, has_zone) = parse_address(address).map_err(|cause| refusal(&cause))?;
        if has_zone {
            return Err(refusal("IPv6 zones cannot be present in a prefix"));
        }
        let is_plain = digits.len() == 1 || !digits.starts_with(['0', '+', '-']);
        let length = digits.parse::<i64>().ok().filter(|_| is_plain);
        let length =
            length.ok_or_else(|| refusal(&format!("bad bits after slash: {}", quote(digits))))?;
        let longest = if address.is_ipv4() { 32 } else { 128 };
        match u8::try_from(length) {
            Ok(length) if length <= longest => Ok(Self { address, length }),
            _ => Err(refusal("prefix length out of range")),
        }
    }

    pub fn masked(self) -> Self {
        let length = self.length.into();
        let address = match self.address {
            IpAddr::V4(address) => {
                (address & !Ipv4Addr::from(u32::MAX.unbounded_shr(length))).into()
            }
            IpAddr::V6(address) => {
                (address & !Ipv6Addr::from(u128::MAX.unbounded_shr(length))).into()
            }
        };
        Self { address, ..self }
    }

    pub fn contains(self, address: IpAddr) -> bool {
        Self { address, ..self }.masked() == self.masked()
    }
}

impl fmt::Display for Prefix {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.address, self.length)
    }
}
