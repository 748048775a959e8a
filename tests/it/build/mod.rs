//! `fieldfence build`, run as a user would.

mod gate;
mod output;
mod probes;

use std::fs;

use crate::support::cli::Project;

fn rules(name: &str) -> String {
    format!(
        "\
apiVersion: fieldfence/v1
name: {name}
principals:
  operator: {{users: [operator]}}
rules:
- name: settings
  resource: configmaps
  fields:
    data.mode: operator
"
    )
}

const CASES: &str = "\
apiVersion: fieldfence/v1
cases:
- name: a tenant changes the mode
  oldObject: &old {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {mode: a}}
  patch: {data: {mode: b}}
  expect: deny
- name: the operator changes the mode
  user: operator
  oldObject: *old
  patch: {data: {mode: b}}
  expect: allow
";

/// A rule file and fixtures for each of these bundles.
fn project(names: &[&str]) -> Project {
    let project = Project::new();
    for name in names {
        project.write(&format!("rules/{name}.yaml"), rules(name));
        project.write(&format!("cel-tests/{name}/cases.yaml"), CASES);
    }
    project
}

fn generated(project: &Project, name: &str) -> Option<String> {
    fs::read_to_string(project.path(&format!("generated-policies/{name}.yaml"))).ok()
}
