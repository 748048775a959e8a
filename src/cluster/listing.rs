//! Reading every object of a resource.

use serde_json::Value;

use super::{Call, Client, call::group_version_path, resource_path};
use crate::{diagnostic::Diagnostic, request::GroupVersionResource};

impl Client {
    /// A resource in the version that the server prefers.
    pub fn preferred(&self, group: &str, plural: &str) -> Result<GroupVersionResource, Diagnostic> {
        let groups = self.require(&Call::get("/apis"))?;
        let listed = items(&groups["groups"]).find(|listed| listed["name"] == group);
        let versions = listed.into_iter().flat_map(|listed| {
            [&listed["preferredVersion"]].into_iter().chain(items(&listed["versions"]))
        });
        let versions = versions
            .filter_map(|version| version["version"].as_str())
            .chain(group.is_empty().then_some("v1"));
        let mut known = Vec::new();
        for version in versions {
            let resources = self.require(&Call::get(group_version_path(group, version)))?;
            known.extend(
                items(&resources["resources"])
                    .filter_map(|one| one["name"].as_str().map(str::to_owned)),
            );
            if known.iter().any(|name| name == plural) {
                return Ok(GroupVersionResource {
                    group: group.to_owned(),
                    version: version.to_owned(),
                    resource: plural.to_owned(),
                });
            }
        }
        let name = [plural, group].join(".");
        let problem = Diagnostic::new(format!(
            "the cluster has no resource `{}`",
            name.trim_end_matches('.')
        ));
        Err(problem
            .help("write it as `plural.group`, such as `deployments.apps`")
            .suggest(plural, known))
    }

    /// Hands `visit` each page of the list, of one namespace or of all.
    pub fn list(
        &self,
        resource: &GroupVersionResource,
        namespace: Option<&str>,
        mut visit: impl FnMut(Value),
    ) -> Result<(), Diagnostic> {
        let first = Call::get(resource_path(resource, namespace, None)).query("limit", "500");
        let mut next = Some(first.clone());
        while let Some(call) = next {
            let page = self.require(&call)?;
            let token = page["metadata"]["continue"].as_str().filter(|token| !token.is_empty());
            next = token.map(|token| first.clone().query("continue", token));
            visit(page);
        }
        Ok(())
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
