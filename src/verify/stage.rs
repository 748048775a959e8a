//! The objects that exist while cases run.
//!
//! They are written straight into etcd, so no policy can refuse them, and they can be in any state.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::caches::Caches;
use super::location::Location;
use crate::cluster::{Server, Stored};
use crate::diagnostic::Diagnostic;

/// What is to be at a location: an object, or nothing.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Prop {
    pub location: Location,
    stored: Option<Stored>,
}

impl Prop {
    pub fn new(location: Location, object: &Value) -> Self {
        Self { location, stored: Some(object.into()) }
    }

    pub fn absent(location: Location) -> Self {
        Self { location, stored: None }
    }

    /// An object of this kind with the given fields, named after the location.
    pub fn made(location: Location, kind: &str, mut fields: Value) -> Self {
        let identity = json!({
            "apiVersion": location.api_version(),
            "kind": kind,
            "metadata": {"name": location.name, "namespace": location.namespace},
        });
        json_patch::merge(&mut fields, &identity);
        Self::new(location, &fields)
    }

    /// Gives what was there before.
    pub fn put(&self, server: &Server) -> Result<Self, Diagnostic> {
        Ok(Self {
            location: self.location.clone(),
            stored: server.etcd().set(&self.location.key(), self.stored.as_ref())?,
        })
    }
}

pub struct Stage<'a> {
    pub server: &'a Server,
    pub caches: Caches,
    /// The resources written since the server's caches last caught up.
    written: BTreeSet<String>,
}

impl<'a> Stage<'a> {
    pub fn new(server: &'a Server, caches: Caches) -> Self {
        // A cache that is still being filled is behind too.
        let written = caches.resources().collect();
        Self { server, caches, written }
    }

    /// Runs `action` with the props in place, and then puts back what they replaced.
    pub fn with<'p, T, E: From<Diagnostic>>(
        &mut self,
        props: impl IntoIterator<Item = &'p Prop>,
        action: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let replaced: Vec<_> =
            props.into_iter().map(|prop| self.put(prop)).collect::<Result<_, _>>()?;
        let value = action(self)?;
        for prop in replaced.iter().rev() {
            self.put(prop)?;
        }
        Ok(value)
    }

    /// Returns when admission and authorization see the stage as it is.
    pub fn settle(&mut self) -> Result<(), Diagnostic> {
        self.caches.catch_up(self.server, &std::mem::take(&mut self.written))
    }

    /// Puts a prop in place for good, and gives what was there before.
    pub fn put(&mut self, prop: &Prop) -> Result<Prop, Diagnostic> {
        self.written.insert(prop.location.resource_name());
        prop.put(self.server)
    }
}
