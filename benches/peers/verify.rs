//! `verify` on 1,000 cases, the server's start included.

use std::path::Path;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::Outcome;
use crate::measure::Job;
use crate::table::Table;

const CASES: usize = 1000;

const POLICY: &str = r#"
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: replicas}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [UPDATE]}]
  validations:
  - {expression: "request.userInfo.username == 'owner' || object.spec.replicas == oldObject.spec.replicas"}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: replicas}
spec: {policyName: replicas, validationActions: [Deny]}
"#;

pub fn run(folder: &Path, table: &mut Table) -> Outcome {
    std::fs::write(folder.join("policy.yaml"), POLICY)?;
    // Cases whose old objects differ under one name cannot be sent together, so the second is the worst.
    for (old_objects, what) in [(10, "10 old objects"), (CASES, "1,000 old objects of one name")] {
        let cases = (0..CASES).map(|number| case(number, number % old_objects)).collect_vec();
        let fixture = json!({"apiVersion": "fieldfence/v1", "cases": cases});
        std::fs::write(folder.join("cases.json"), fixture.to_string())?;
        let usage = Job::fieldfence(&["verify", "cases.json", "--policies", "policy.yaml"], folder)
            .measure(3)?;
        table.usage(&format!("verify, 1,000 cases on {what}"), usage, None);
    }
    Ok(())
}

fn case(number: usize, old_object: usize) -> Value {
    let (user, expect) =
        if number.is_multiple_of(3) { ("owner", "allow") } else { ("stranger", "deny") };
    let labels = json!({"app": "web"});
    let pod =
        json!({"containers": [{"name": "app", "image": format!("example.com/app:{old_object}")}]});
    json!({
        "user": user,
        "oldObject": {
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": {"name": "web"},
            "spec": {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}},
        },
        "patch": {"spec": {"replicas": number + 2}},
        "expect": expect,
    })
}
