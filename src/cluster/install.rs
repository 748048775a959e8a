//! Putting objects into a server, and waiting until they take effect.

use serde_json::{Value, json};

use super::{Call, Client, Discovery, PatchType, resource_path, wait_for};
use crate::diagnostic::Diagnostic;

const CRDS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

impl Client {
    /// The path of `object`, by the server's discovery. The default namespace is `default`.
    pub fn path_of(&self, object: &Value) -> Result<String, Diagnostic> {
        let (api_version, kind) = (text(&object["apiVersion"]), text(&object["kind"]));
        let served = Discovery::new(self).find(api_version, kind)?.ok_or_else(|| {
            Diagnostic::new(format!("the server has no kind `{kind}` in `{api_version}`"))
        })?;
        let metadata = &object["metadata"];
        let namespace = metadata["namespace"].as_str().unwrap_or("default");
        let namespace = served.namespaced.then_some(namespace);
        Ok(resource_path(&served.resource, namespace, Some(text(&metadata["name"]))))
    }

    /// Creates or updates `object` by server-side apply, and gives what was stored.
    /// A CRD is served by the time this returns; for a policy, see [`Self::wait_for_policies`].
    pub fn apply(&self, object: &Value) -> Result<Value, Diagnostic> {
        let call = Call::patch(self.path_of(object)?, PatchType::Apply, object);
        let stored =
            self.require(&call.query("fieldManager", "fieldfence").query("force", "true"))?;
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
        self.send(&Call::patch(format!("{path}/status"), PatchType::Json, &backdate))?;

        let spec = &crd["spec"];
        for version in items(&spec["versions"]).filter(|version| version["served"] == true) {
            wait_for(&format!("`{name}` to be served"), || {
                let is_listed =
                    self.lists(&spec["group"], &version["name"], &spec["names"]["plural"])?;
                Ok(is_listed.then_some(()))
            })?;
        }
        Ok(())
    }

    /// By the listing that kubectl and the server's own look-up of params use, which is the last to change.
    fn lists(&self, group: &Value, version: &Value, plural: &Value) -> Result<bool, Diagnostic> {
        const AGGREGATED: &str =
            "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";
        let listing = self.require(&Call::get("/apis").accept(AGGREGATED))?;
        Ok(items(&listing["items"])
            .filter(|item| item["metadata"]["name"] == *group)
            .flat_map(|item| items(&item["versions"]))
            .filter(|item| item["version"] == *version)
            .flat_map(|item| items(&item["resources"]))
            .any(|item| item["resource"] == *plural))
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
