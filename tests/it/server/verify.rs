//! `fieldfence verify` on a throwaway server.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use fieldfence::cluster::wait_for;
use fieldfence::files;
use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::cli::{Project, Run};
use crate::support::packs::repository;
use crate::support::server::{Assets, Release};

const LOCKED: &str = r#"
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: locked}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [UPDATE]}]
  validations:
  - {expression: "!oldObject.metadata.?annotations.locked.hasValue()", message: it is locked}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: locked}
spec: {policyName: locked, validationActions: [Deny]}
"#;

/// With a temporary folder of its own, and a proxy that must not be used.
fn verify(project: &Project, assets: &Assets, arguments: &str) -> Command {
    std::fs::create_dir_all(project.path("tmp")).unwrap();
    let mut command = project.command(&format!("verify {arguments}"));
    command.env("KUBEBUILDER_ASSETS", assets.folder()).env("TMPDIR", project.path("tmp"));
    command.env("HTTPS_PROXY", "not a proxy").env("HTTP_PROXY", "not a proxy");
    command
}

fn cases(run: &Run) -> Vec<Value> {
    let report = run.json();
    report["cases"].as_array().unwrap().clone()
}

fn leftovers(project: &Project) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(project.path("tmp")).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn awkward_fixtures_of_several_bundles_come_out_as_replayed() {
    for release in Release::BOTH {
        let Some(assets) = release.assets() else {
            continue;
        };
        let project = Project::new();
        let mut command = verify(&project, &assets, "--format json");
        let run = Run::of(command.current_dir(repository("tests/data/verify"))).code(0);
        for case in cases(&run) {
            assert_eq!(case["replay"]["agrees"], true, "{case}");
            assert_eq!(case["outcome"], case["expected"], "{case}");
        }
        assert_eq!(leftovers(&project), Vec::<PathBuf>::new());
    }
}

#[test]
fn an_old_object_of_any_built_in_kind_is_found_by_the_server() {
    let Some(assets) = Release::Newest.assets() else {
        return;
    };
    let examples = files::objects(&[repository("src/schema/examples.yaml")]).unwrap();
    let case = |example: &fieldfence::fixture::Object| {
        let mut old = Value::clone(&example.value);
        old["metadata"]["annotations"]["locked"] = json!("yes");
        let is_exempt = example.kind().starts_with("ValidatingAdmissionPolicy");
        json!({"oldObject": old, "patch": {}, "expect": if is_exempt { "allow" } else { "deny" }})
    };
    let is_stored = |example: &&fieldfence::fixture::Object| {
        !example.kind().ends_with("Review") && example.kind() != "Binding"
    };
    let cases: Vec<_> = examples.iter().filter(is_stored).map(case).collect();
    assert!(cases.len() > 40);
    let fixture = json!({"apiVersion": "fieldfence/v1", "cases": cases});
    let project =
        Project::new().file("policy.yaml", LOCKED).file("cases.json", fixture.to_string());
    Run::of(&mut verify(&project, &assets, "cases.json --policies policy.yaml")).code(0);
}

const MIXED: &str = r#"
apiVersion: fieldfence/v1
given:
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.com}
  spec:
    group: example.com
    scope: Cluster
    names: {plural: widgets, kind: Widget}
    conversion:
      strategy: Webhook
      webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: shop, name: converter}}}
    versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
    - {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: gadgets.example.org}
  spec:
    group: example.org
    scope: Cluster
    names: {plural: gadgets, kind: Gadget}
    versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-validations: [{rule: "unknown()"}]}}
cases:
- name: wrongly expected
  oldObject: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {locked: "yes"}}}
  patch: {data: {a: b}}
  expect: allow
- name: invalid
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: Not_A_Name}}
  expect: allow
- name: an invalid old object
  oldObject: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: []}}
  operation: delete
  expect: allow
- name: an invalid secret
  object:
    apiVersion: v1
    kind: Secret
    metadata: {name: a, labels: {copy: "hunter2 hunter2"}}
    stringData: {password: "hunter2 hunter2"}
  expect: allow
- name: with a CRD that is refused
  object: {apiVersion: example.org/v1, kind: Gadget, metadata: {name: a}}
  expect: allow
- name: in a version that a webhook converts
  oldObject: {apiVersion: example.com/v1, kind: Widget, metadata: {name: a, annotations: {locked: "yes"}}}
  object: {apiVersion: example.com/v2, kind: Widget, metadata: {name: a}}
  expect: deny
- name: by nobody
  review:
    apiVersion: admission.k8s.io/v1
    kind: AdmissionReview
    request:
      kind: {version: v1, kind: ConfigMap}
      resource: {version: v1, resource: configmaps}
      namespace: default
      operation: CREATE
      object: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}
  expect: allow
"#;

#[test]
fn each_way_of_not_passing_is_reported_as_itself() {
    let Some(assets) = Release::Newest.assets() else {
        return;
    };
    let project = Project::new().file("policy.yaml", LOCKED).file("cases.yaml", MIXED);
    let run =
        Run::of(&mut verify(&project, &assets, "cases.yaml --policies policy.yaml --format json"))
            .code(1)
            .stderr_has("note: the conversion webhook of `widgets.example.com` is switched off")
            .stderr_has("note: the server refuses the CRD `gadgets.example.org`");
    let row = |case: &Value| {
        json!([case["name"], case["outcome"], case["passed"], case["replay"]["outcome"]])
    };
    assert_eq!(
        cases(&run).iter().map(row).collect::<Vec<_>>(),
        [
            json!(["wrongly expected", "deny", false, "deny"]),
            json!(["invalid", "invalid", false, "allow"]),
            json!(["an invalid old object", "invalid", false, "allow"]),
            json!(["an invalid secret", "invalid", false, "allow"]),
            json!(["with a CRD that is refused", "invalid", false, "allow"]),
            json!(["in a version that a webhook converts", "deny", true, "unsupported"]),
            json!(["by nobody", "skipped", false, "allow"]),
        ]
    );
    assert!(!run.stdout.contains("hunter2"), "{}", run.stdout);

    Run::of(&mut verify(&project, &assets, "cases.yaml --policies policy.yaml"))
        .code(1)
        .stdout_has(
            "\
FAIL wrongly expected
  at       cases.yaml:30
  request  update ConfigMap a
  by       ordinary-user (groups: system:authenticated)
  changes  data.a: absent → \"b\"
  expected allow
  server   deny
           ValidatingAdmissionPolicy 'locked' with binding 'locked' denied request: it is locked
  replay   the same
",
        )
        .stdout_has("skip by nobody\n  because  the review names no user to send it as\n")
        .stdout_has("7 cases: 1 passed, 5 failed (4 invalid), 1 skipped\n");
}

#[test]
fn replay_takes_the_library_of_the_server() {
    let Some(assets) = Release::Oldest.assets() else {
        return;
    };
    let policy =
        LOCKED.replace("!oldObject.metadata.?annotations.locked.hasValue()", "isIP('::1')");
    let project = Project::new().file("policy.yaml", policy).file("cases.yaml", MIXED);
    Run::of(&mut verify(&project, &assets, "cases.yaml --policies policy.yaml"))
        .code(2)
        .stderr_has("`isIP`");
}

#[test]
fn a_signal_leaves_no_process_or_file_behind() {
    for (signal, code) in [("-INT", 130), ("-TERM", 143)] {
        let Some(assets) = Release::Newest.assets() else {
            return;
        };
        let project = Project::new();
        let mut command = verify(&project, &assets, "");
        command.current_dir(repository("tests/data/verify"));
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let has_started =
            || leftovers(&project).iter().any(|folder| folder.join("kubeconfig").exists());
        wait_for("the server", || Ok(has_started().then_some(()))).unwrap();

        let id = child.id().to_string();
        let started: Vec<_> = processes().into_iter().filter(|(_, parent)| *parent == id).collect();
        assert_eq!(started.len(), 2);
        assert!(Command::new("kill").args([signal, &id]).status().unwrap().success());
        assert_eq!(child.wait().unwrap().code(), Some(code));

        assert!(
            !processes().iter().any(|(id, _)| started.iter().any(|(started, _)| started == id))
        );
        assert_eq!(leftovers(&project), Vec::<PathBuf>::new());
        let remarks = BufReader::new(child.stderr.unwrap()).lines().map(Result::unwrap);
        assert_eq!(remarks.filter(|line| line.contains("error")).count(), 0);
    }
}

/// Each process's id and its parent's.
fn processes() -> Vec<(String, String)> {
    let listing = Run::of(Command::new("ps").args(["-A", "-o", "pid=", "-o", "ppid="])).stdout;
    itertools::Itertools::tuples(listing.split_whitespace().map(str::to_owned)).collect()
}

#[test]
fn missing_programs_are_named_with_the_way_to_get_them() {
    let project = Project::new().file("policy.yaml", LOCKED).file("cases.yaml", MIXED);
    let mut command = project.command("verify cases.yaml --policies policy.yaml");
    Run::of(command.env("KUBEBUILDER_ASSETS", "nowhere"))
        .code(2)
        .stderr_has("there is no `kube-apiserver` in `nowhere`")
        .stderr_has("conda-forge");
}
