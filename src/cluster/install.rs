//! Putting objects into a server, and waiting until they take effect.

use serde_json::{Value, json};

use super::call::group_version_path;
use super::{Call, Client, PatchType, random_word, resource_path, wait_for};
use crate::diagnostic::Diagnostic;
use crate::request::GroupVersionResource;

const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

impl Client {
    /// The path of `object`, by the server's discovery. The default namespace is `default`.
    pub fn path_of(&self, object: &Value) -> Result<String, Diagnostic> {
        let (api_version, kind) = (text(&object["apiVersion"]), text(&object["kind"]));
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let found = self.discover(group, version, kind)?.ok_or_else(|| {
            Diagnostic::new(format!(
                "the server has no kind `{kind}` in `{api_version}`"
            ))
        })?;
        let resource = GroupVersionResource {
            group: group.to_owned(),
            version: version.to_owned(),
            resource: text(&found["name"]).to_owned(),
        };
        let metadata = &object["metadata"];
        let namespace = metadata["namespace"].as_str().unwrap_or("default");
        let namespace = (found["namespaced"] == true).then_some(namespace);
        Ok(resource_path(
            &resource,
            namespace,
            Some(text(&metadata["name"])),
        ))
    }

    /// Creates or updates `object` by server-side apply, and gives what was stored.
    /// A CRD is served by the time this returns; for a policy, see [`Self::wait_for_policies`].
    pub fn apply(&self, object: &Value) -> Result<Value, Diagnostic> {
        let call = Call::patch(self.path_of(object)?, PatchType::Apply, object);
        let stored = self.require(
            &call
                .query("fieldManager", "fieldfence")
                .query("force", "true"),
        )?;
        if object["kind"] == "CustomResourceDefinition" {
            self.wait_for_crd(text(&object["metadata"]["name"]))?;
        }
        Ok(stored)
    }

    /// Returns when every served version of the CRD is in discovery.
    pub fn wait_for_crd(&self, name: &str) -> Result<(), Diagnostic> {
        let path = format!("{CRDS}/{name}");
        let (crd, established) = wait_for(&format!("the CRD `{name}`"), || {
            let crd = self.require(&Call::get(&path))?;
            let conditions = || items(&crd["status"]["conditions"]);
            let is = |condition: &Value, kind, status| {
                condition["type"] == kind && condition["status"] == status
            };
            if let Some(clash) = conditions().find(|one| is(one, "NamesAccepted", "False")) {
                let message = text(&clash["message"]);
                return Err(Diagnostic::new(format!(
                    "the server cannot serve `{name}`: {message}"
                )));
            }
            let established = conditions().position(|one| is(one, "Established", "True"));
            Ok(established.map(|position| (crd, position)))
        })?;

        // The server holds each create for 2 s while a CRD is under 5 s old. If a policy refuses
        // this patch, only time is lost.
        let backdate = json!([{
            "op": "replace",
            "path": format!("/status/conditions/{established}/lastTransitionTime"),
            "value": "2020-01-01T00:00:00Z",
        }]);
        self.send(&Call::patch(
            format!("{path}/status"),
            PatchType::Json,
            &backdate,
        ))?;

        let spec = &crd["spec"];
        for version in items(&spec["versions"]).filter(|version| version["served"] == true) {
            wait_for(&format!("`{name}` to be served"), || {
                self.discover(
                    text(&spec["group"]),
                    text(&version["name"]),
                    text(&spec["names"]["kind"]),
                )
            })?;
        }
        Ok(())
    }

    /// Returns when every earlier change to policies and bindings, a deletion too, is in force.
    ///
    /// The server reloads them about once a second, in the order written, so a sentinel policy
    /// written last is the sign. It warns, because another policy's denial could hide a denial.
    pub fn wait_for_policies(&self) -> Result<(), Diagnostic> {
        let name = format!("fieldfence-sentinel-{}", random_word()?);
        let sentinel = sentinel(&name);
        for object in &sentinel {
            self.apply(object)?;
        }
        let bait = json!({"metadata": {"name": name}, "handler": "none"});
        let bait = Call::post("/apis/node.k8s.io/v1/runtimeclasses", &bait).dry_run();
        wait_for("the policies to come into force", || {
            let warnings = self.send(&bait)?.warnings;
            Ok(warnings.into_iter().find(|warning| warning.contains(&name)))
        })?;
        for object in sentinel.iter().rev() {
            self.require(&Call::delete(self.path_of(object)?))?;
        }
        Ok(())
    }

    /// Discovery's entry for a kind.
    fn discover(
        &self,
        group: &str,
        version: &str,
        kind: &str,
    ) -> Result<Option<Value>, Diagnostic> {
        let listing = self
            .send(&Call::get(group_version_path(group, version)))?
            .body;
        let mut resources = items(&listing["resources"]);
        let found = resources.find(|one| one["kind"] == kind && !text(&one["name"]).contains('/'));
        Ok(found.cloned())
    }
}

/// A policy and binding that warn about the RuntimeClass of this name, and match nothing else.
fn sentinel(name: &str) -> [Value; 2] {
    let object = |kind: &str, spec: Value| {
        json!({
            "apiVersion": "admissionregistration.k8s.io/v1",
            "kind": kind,
            "metadata": {"name": name},
            "spec": spec,
        })
    };
    let policy = json!({
        "matchConstraints": {"resourceRules": [{
            "apiGroups": ["node.k8s.io"],
            "apiVersions": ["v1"],
            "resources": ["runtimeclasses"],
            "resourceNames": [name],
            "operations": ["CREATE"],
        }]},
        "validations": [{"expression": "false"}],
    });
    let binding = json!({"policyName": name, "validationActions": ["Warn"]});
    [
        object("ValidatingAdmissionPolicy", policy),
        object("ValidatingAdmissionPolicyBinding", binding),
    ]
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
