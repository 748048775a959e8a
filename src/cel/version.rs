//! The releases of Kubernetes whose CEL is known.

use std::fmt;
use std::str::FromStr;

/// A minor release, from [`OLDEST`](Self::OLDEST) to [`NEWEST`](Self::NEWEST), the default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KubernetesVersion {
    minor: u8,
}

impl KubernetesVersion {
    pub const OLDEST: Self = Self { minor: 30 };
    pub const NEWEST: Self = Self { minor: 34 };

    /// The 34 of 1.34.
    pub fn minor(self) -> u8 {
        self.minor
    }
}

impl Default for KubernetesVersion {
    fn default() -> Self {
        Self::NEWEST
    }
}

impl fmt::Display for KubernetesVersion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "1.{}", self.minor)
    }
}

/// Reads `1.30`, `v1.34.3`, and a vendor's `v1.31.4-eks-2d5f260`.
impl FromStr for KubernetesVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let known = Self::OLDEST..=Self::NEWEST;
        text.strip_prefix('v')
            .unwrap_or(text)
            .strip_prefix("1.")
            .and_then(|rest| rest.split(['.', '+']).next()?.parse().ok())
            .map(|minor| Self { minor })
            .filter(|version| known.contains(version))
            .ok_or_else(|| {
                let (oldest, newest) = known.into_inner();
                format!("`{text}` is not a Kubernetes version from {oldest} to {newest}")
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_versions_as_servers_and_people_write_them() {
        for text in ["1.31", "v1.31", "1.31.4", "1.31+", "v1.31.4-eks-2d5f260"] {
            assert_eq!(text.parse(), Ok(KubernetesVersion { minor: 31 }), "{text}");
        }
    }

    #[test]
    fn refuses_versions_that_it_does_not_know() {
        for text in ["1.29", "1.35", "1.3", "2.30", "latest", ""] {
            let expected = format!("`{text}` is not a Kubernetes version from 1.30 to 1.34");
            assert_eq!(text.parse::<KubernetesVersion>(), Err(expected));
        }
    }
}
