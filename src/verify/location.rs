//! Where an object lives on a server.

use serde_json::Value;

use crate::cluster::{Discovery, Key, resource_path};
use crate::diagnostic::Diagnostic;
use crate::request::GroupVersionResource;
use crate::schema::Catalog;

pub const CRDS: &str = "customresourcedefinitions.apiextensions.k8s.io";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub resource: GroupVersionResource,
    pub namespace: Option<String>,
    /// Empty for an object that has only a `generateName`.
    pub name: String,
}

impl Location {
    /// In version `v1` of the group.
    pub fn new(group: &str, resource: &str, namespace: Option<&str>, name: &str) -> Self {
        Self {
            resource: GroupVersionResource {
                group: group.to_owned(),
                version: "v1".to_owned(),
                resource: resource.to_owned(),
            },
            namespace: namespace.map(str::to_owned),
            name: name.to_owned(),
        }
    }

    pub fn crd(name: &str) -> Self {
        Self::new("apiextensions.k8s.io", "customresourcedefinitions", None, name)
    }

    /// `None` if the server has no such kind. As with kubectl, the default namespace is `default`.
    pub fn of(object: &Value, discovery: &mut Discovery) -> Result<Option<Self>, Diagnostic> {
        let served = discovery.find(text(&object["apiVersion"]), text(&object["kind"]))?;
        let namespace = match text(&object["metadata"]["namespace"]) {
            "" => "default",
            namespace => namespace,
        };
        Ok(served.map(|served| Self {
            resource: served.resource,
            namespace: served.namespaced.then(|| namespace.to_owned()),
            name: text(&object["metadata"]["name"]).to_owned(),
        }))
    }

    pub fn path(&self) -> String {
        resource_path(&self.resource, self.namespace.as_deref(), Some(&self.name))
    }

    pub fn collection_path(&self) -> String {
        resource_path(&self.resource, self.namespace.as_deref(), None)
    }

    pub fn key(&self) -> Key {
        Key::new(&self.resource, self.is_custom(), self.namespace.as_deref(), &self.name)
    }

    pub fn is_custom(&self) -> bool {
        Catalog::builtin().group(&self.resource.group).next().is_none()
    }

    pub fn api_version(&self) -> String {
        match self.resource.group.as_str() {
            "" => self.resource.version.clone(),
            group => format!("{group}/{}", self.resource.version),
        }
    }

    /// `plural.group`, as a CRD is named.
    pub fn resource_name(&self) -> String {
        match self.resource.group.as_str() {
            "" => self.resource.resource.clone(),
            group => format!("{}.{group}", self.resource.resource),
        }
    }
}

/// Empty for anything but a string.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Why [`Location::of`] found nothing.
pub fn unserved(object: &Value) -> String {
    let (kind, api_version) = (text(&object["kind"]), text(&object["apiVersion"]));
    format!(
        "the server has no kind `{kind}` in `{api_version}`; a custom kind needs a CRD that it accepts"
    )
}
