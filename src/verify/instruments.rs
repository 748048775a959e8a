//! The policies under test, and those that verify installs beside them to see what the server does.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::location::text;
use crate::cluster::{Call, Client, always_failing};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::fixture::Object;

const API_VERSION: &str = "admissionregistration.k8s.io/v1";
const POLICY: &str = "ValidatingAdmissionPolicy";
const BINDING: &str = "ValidatingAdmissionPolicyBinding";

/// Warns on every request. An error with this warning came after admission, and one without came before.
pub const WITNESS: &str = "fieldfence-witness";

/// The instruments that stay for the life of the server.
pub fn standing() -> Vec<Value> {
    let any = ["*"];
    let everything =
        json!({"apiGroups": any, "apiVersions": any, "resources": ["*/*"], "operations": any});
    let witness = always_failing(WITNESS, everything, "Warn");

    // The server's own controllers would establish, or finish deleting, a CRD that is a case's old object.
    let crds = json!({
        "apiGroups": ["apiextensions.k8s.io"],
        "apiVersions": any,
        "resources": ["*/*"],
        "operations": any,
    });
    let [mut freeze, binding] = always_failing("fieldfence-freeze", crds, "Deny");
    freeze["spec"]["matchConditions"] = json!([{
        "name": "by-the-server-itself",
        "expression": "request.userInfo.username == 'system:apiserver' && has(request.userInfo.uid) && !request.dryRun",
    }]);
    witness.into_iter().chain([freeze, binding]).collect()
}

/// For each binding that denies, a copy that warns: a server returns one denial, but every warning.
pub struct Twins(HashMap<String, String>);

impl Twins {
    /// The binding that this one is the twin of.
    pub fn original(&self, binding: &str) -> Option<&str> {
        self.0.get(binding).map(String::as_str)
    }
}

/// A bundle's policies on a server.
pub struct Installed {
    pub twins: Twins,
    paths: Vec<String>,
}

impl Installed {
    /// They are not yet in force. One that the server refuses is a problem at its place.
    pub fn new(client: &Client, policies: &[&Object]) -> Result<Self, Diagnostics> {
        let mut twins = HashMap::new();
        let mut manifests = Vec::new();
        for &object in policies {
            let (name, mut spec) =
                (object.name().unwrap_or_default(), object.value["spec"].clone());
            manifests.push((object, manifest(object.kind(), name, &spec)));
            if has_action(object, "Deny") {
                let twin = format!("fieldfence-twin-{}", twins.len());
                spec["validationActions"] = json!(["Warn"]);
                manifests.push((object, manifest(BINDING, &twin, &spec)));
                twins.insert(twin, name.to_owned());
            }
        }

        let creates: Vec<_> = manifests.iter().map(|(_, manifest)| create(manifest)).collect();
        let mut problems = Diagnostics::default();
        let mut paths = Vec::new();
        for ((object, manifest), reply) in manifests.iter().zip(client.send_all(&creates)?) {
            let name = text(&manifest["metadata"]["name"]);
            if reply.is_success() {
                paths.push(format!("{}/{name}", collection(manifest)));
            } else if !twins.contains_key(name) {
                let problem = object.place.problem(format!("the server refuses `{name}`"));
                problems.push(problem.help(reply.message()));
            }
        }
        problems.or(Self { twins: Twins(twins), paths })
    }

    pub fn remove(self, client: &Client) -> Result<(), Diagnostic> {
        client.require_all(&self.paths.into_iter().map(Call::delete).collect::<Vec<_>>())
    }
}

pub fn has_action(binding: &Object, action: &str) -> bool {
    let actions = binding.value["spec"]["validationActions"].as_array();
    actions.is_some_and(|actions| actions.iter().any(|one| one == action))
}

/// The call that creates a policy or a binding.
pub fn create(manifest: &Value) -> Call {
    Call::post(collection(manifest), manifest)
}

fn collection(manifest: &Value) -> String {
    let resource = match text(&manifest["kind"]) {
        POLICY => "validatingadmissionpolicies",
        _ => "validatingadmissionpolicybindings",
    };
    format!("/apis/{API_VERSION}/{resource}")
}

/// Without the metadata and status that a manifest read from another cluster has.
fn manifest(kind: &str, name: &str, spec: &Value) -> Value {
    json!({"apiVersion": API_VERSION, "kind": kind, "metadata": {"name": name}, "spec": spec})
}
