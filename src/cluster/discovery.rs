//! Which resource serves a kind, as the server itself says.

use std::collections::HashMap;

use serde::Deserialize;

use super::call::group_version_path;
use super::{Call, Client, cannot};
use crate::diagnostic::Diagnostic;
use crate::request::GroupVersionResource;

/// Asks once for each API version, so it does not see a CRD that is installed later.
pub struct Discovery<'a> {
    client: &'a Client,
    listings: HashMap<String, Listing>,
}

pub struct Served {
    pub resource: GroupVersionResource,
    pub namespaced: bool,
}

#[derive(Default, Deserialize)]
struct Listing {
    resources: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    name: String,
    kind: String,
    namespaced: bool,
}

impl<'a> Discovery<'a> {
    pub fn new(client: &'a Client) -> Self {
        Self { client, listings: HashMap::new() }
    }

    /// `None` if the server has no such kind in that version.
    pub fn find(&mut self, api_version: &str, kind: &str) -> Result<Option<Served>, Diagnostic> {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        if !self.listings.contains_key(api_version) {
            self.listings.insert(api_version.to_owned(), self.list(group, version)?);
        }
        let listing = self.listings.get(api_version).into_iter();
        let mut entries = listing.flat_map(|listing| &listing.resources);
        let entry = entries.find(|entry| entry.kind == kind && !entry.name.contains('/'));
        Ok(entry.map(|entry| Served {
            resource: GroupVersionResource {
                group: group.to_owned(),
                version: version.to_owned(),
                resource: entry.name.clone(),
            },
            namespaced: entry.namespaced,
        }))
    }

    fn list(&self, group: &str, version: &str) -> Result<Listing, Diagnostic> {
        let call = Call::get(group_version_path(group, version));
        match self.client.send(&call)? {
            reply if reply.code == 404 => Ok(Listing::default()),
            reply => serde_json::from_value(reply.into_success(&call)?)
                .map_err(|error| cannot(&format!("read the answer to `{call}`"), &error)),
        }
    }
}
