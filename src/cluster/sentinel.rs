//! Policies whose only purpose is to show what a server has seen.

use serde_json::{Value, json};

use super::{Call, Client, random_word, wait_for};
use crate::diagnostic::Diagnostic;

impl Client {
    /// Returns when every earlier change to policies and bindings, a deletion too, is in force.
    ///
    /// The server reloads them about once a second, in the order written, so a sentinel policy
    /// written last is the sign. It warns, because another policy's denial could hide a denial.
    pub fn wait_for_policies(&self) -> Result<(), Diagnostic> {
        let name = format!("fieldfence-sentinel-{}", random_word()?);
        let sentinel = always_failing(&name, bait_rule(&name), "Warn");
        for object in &sentinel {
            self.apply(object)?;
        }
        wait_for("the policies to come into force", || {
            let warnings = self.send(&bait(&name))?.warnings;
            Ok(warnings.into_iter().find(|warning| warning.contains(&name)))
        })?;
        for object in sentinel.iter().rev() {
            self.require(&Call::delete(self.path_of(object)?))?;
        }
        Ok(())
    }
}

/// A policy and its binding, which take `action` on every request that the resource rule matches.
pub fn always_failing(name: &str, rule: Value, action: &str) -> [Value; 2] {
    let object = |kind: &str, spec: Value| {
        json!({
            "apiVersion": "admissionregistration.k8s.io/v1",
            "kind": kind,
            "metadata": {"name": name},
            "spec": spec,
        })
    };
    // A short message leaves room for other warnings.
    let policy = json!({
        "matchConstraints": {"resourceRules": [rule]},
        "validations": [{"expression": "false", "message": "seen"}],
    });
    let binding = json!({"policyName": name, "validationActions": [action]});
    [
        object("ValidatingAdmissionPolicy", policy),
        object("ValidatingAdmissionPolicyBinding", binding),
    ]
}

/// A request that goes through admission, needs no namespace and changes nothing.
pub fn bait(name: &str) -> Call {
    let object = json!({"metadata": {"name": name}, "handler": "none"});
    Call::post("/apis/node.k8s.io/v1/runtimeclasses", &object).dry_run()
}

/// The resource rule that matches that [`bait`] alone.
pub fn bait_rule(name: &str) -> Value {
    json!({
        "apiGroups": ["node.k8s.io"],
        "apiVersions": ["v1"],
        "resources": ["runtimeclasses"],
        "resourceNames": [name],
        "operations": ["CREATE"],
    })
}
