//! An object kept as text, which takes a fraction of the memory of a parsed one.

use std::sync::Arc;

use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;

use super::skim::parse;
use crate::yaml;

#[derive(Clone, Debug)]
pub struct Snapshot(Arc<Parts>);

#[derive(Debug)]
struct Parts {
    head: Head,
    text: Box<str>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Head {
    kind: String,
    metadata: Metadata,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    name: Option<String>,
    uid: Option<String>,
    resource_version: Option<String>,
    generation: Option<i64>,
    deletion_timestamp: Option<IgnoredAny>,
}

impl Snapshot {
    pub(super) fn read(text: &str) -> Result<Self, &'static str> {
        Ok(Self(Arc::new(Parts {
            head: parse(text)?,
            text: text.into(),
        })))
    }

    pub(super) fn of(object: &Value) -> Option<Self> {
        Self::read(&object.to_string()).ok()
    }

    pub(super) fn version_in(text: &str) -> Option<u64> {
        parse::<Head>(text)
            .ok()?
            .metadata
            .resource_version?
            .parse()
            .ok()
    }

    /// `None` if it nests deeper than any file may.
    pub fn value(&self) -> Option<Value> {
        yaml::from_json(&self.0.text)
    }

    /// A client can ask for a table or for metadata in place of the object.
    pub(super) fn is_object(&self) -> bool {
        !matches!(
            self.0.head.kind.as_str(),
            "" | "Status" | "Table" | "PartialObjectMetadata" | "PartialObjectMetadataList"
        )
    }

    pub(super) fn name(&self) -> Option<&str> {
        self.metadata().name.as_deref()
    }

    pub(super) fn uid(&self) -> Option<&str> {
        self.metadata().uid.as_deref()
    }

    pub(super) fn version(&self) -> Option<u64> {
        self.metadata().resource_version.as_ref()?.parse().ok()
    }

    pub(super) fn generation(&self) -> Option<i64> {
        self.metadata().generation
    }

    pub(super) fn is_terminating(&self) -> bool {
        self.metadata().deletion_timestamp.is_some()
    }

    /// Whether both are states of one object, and this is the later.
    pub(super) fn is_later_than(&self, other: &Self) -> bool {
        self.uid() == other.uid()
            && self
                .version()
                .zip(other.version())
                .is_some_and(|(this, other)| this > other)
    }

    fn metadata(&self) -> &Metadata {
        &self.0.head.metadata
    }
}
