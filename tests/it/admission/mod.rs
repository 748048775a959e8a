//! Replay against the answers of a real server, which `server::admission` confirms.

mod command;
pub mod refusals;
mod secrets;
mod unsupported;

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::cli::{Project, Run};

/// Each has a `policies.yaml` and a `cases.yaml`.
pub fn scenarios() -> Vec<PathBuf> {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/admission");
    itertools::sorted(data.read_dir().unwrap().map(|entry| entry.unwrap().path())).collect()
}

/// A policy named `p` with a binding that denies. `rule` and `spec` are the insides of flow maps.
pub fn policy(rule: &str, spec: &str) -> String {
    format!(
        "\
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {{name: p}}
spec: {{matchConstraints: {{resourceRules: [{{{rule}}}]}},
  {spec}}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {{name: p}}
spec: {{policyName: p, validationActions: [Deny]}}
"
    )
}

/// Every operation on `resource`, in the form that [`policy`] takes.
pub fn rule(group: &str, version: &str, resource: &str) -> String {
    format!(
        "apiGroups: ['{group}'], apiVersions: ['{version}'], resources: ['{resource}'], operations: ['*']"
    )
}

fn on_config_maps(spec: &str) -> String {
    policy(&rule("", "v1", "configmaps"), spec)
}

fn config_map(name: &str) -> String {
    format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}}}\n---\n")
}

pub fn replay(policies: &str, fixture: &str, flags: &str) -> Run {
    let project = Project::new().file("policies.yaml", policies).file("cases.yaml", fixture);
    project.run(&format!("test cases.yaml --policies policies.yaml {flags}"))
}

pub fn json(run: &Run) -> Value {
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}{}", run.stdout, run.stderr))
}

#[test]
fn every_scenario_comes_out_as_on_the_server() {
    let mut cases = 0;
    for folder in scenarios() {
        let mut command = Project::new().command("test cases.yaml -p policies.yaml --format json");
        let run = Run::of(command.current_dir(folder)).code(0);
        cases += json(&run)["summary"]["passed"].as_u64().unwrap();
    }
    assert!(cases >= 150, "only {cases} cases ran");
}
