//! Hand-written policies.

use serde_json::{Value, json};

/// A policy with this `spec` on one `v1` resource, and a binding that denies.
pub fn with_binding(
    name: &str,
    (group, plural): (&str, &str),
    operations: &[&str],
    mut spec: Value,
) -> [Value; 2] {
    let rule = json!({
        "apiGroups": [group],
        "apiVersions": ["v1"],
        "resources": [plural],
        "operations": operations,
    });
    spec["matchConstraints"] = json!({"resourceRules": [rule]});
    let binding = json!({"policyName": name, "validationActions": ["Deny"]});
    let manifest = |kind: &str, spec: Value| {
        let api_version = "admissionregistration.k8s.io/v1";
        json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec})
    };
    [
        manifest("ValidatingAdmissionPolicy", spec),
        manifest("ValidatingAdmissionPolicyBinding", binding),
    ]
}
