//! `fieldfence test` as a user meets it.

use itertools::Itertools;
use pretty_assertions::assert_eq;
use serde_json::json;

use super::{config_map, on_config_maps, policy, replay, rule};
use crate::support::cli::Project;

const OWNED: &str = "
  matchConditions: [{name: stranger, expression: request.userInfo.username != 'owner'}],
  validations: [
    {expression: object.?data.?k == oldObject.?data.?k, message: k is owned, reason: Forbidden},
    {expression: 'true'}]";

const WIDGETS: &str = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
    metadata: {name: widgets.example.com},
    spec: {group: example.com, names: {plural: widgets, kind: Widget}, scope: Cluster,
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema:
    {type: object, properties: {size: {type: integer, default: 1}}}}}]}}";
const WIDGET: &str = "{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}";

/// A rule file that names the CRD, and another CRD with another default.
fn widget_project() -> Project {
    Project::new()
        .file(
            "rules/any.yaml",
            "{apiVersion: fieldfence/v1, name: widgets, crds: [crds], rules: []}",
        )
        .file("rules/crds/widgets.yaml", WIDGETS)
        .file("upstream.yaml", WIDGETS.replace("default: 1", "default: 2"))
}

const UPDATES: &str = "\
apiVersion: fieldfence/v1
cases:
- name: a stranger changes it
  id: PLAN-1
  user: ann
  groups: [tenants]
  oldObject: &old {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {k: a}}
  patch: {data: {k: b}, metadata: {labels: {example.com/a: b}}}
  expect: allow
- name: the owner changes it
  user: owner
  oldObject: *old
  patch: {data: {k: null}}
  expect: deny
  message: owned
- {name: nothing changes, oldObject: *old, patch: {}, expect: allow}
";

#[test]
fn a_failed_case_shows_who_asked_what_changed_and_why() {
    replay(&on_config_maps(OWNED), UPDATES, "--verbose").code(1).stdout(
        r#"FAIL a stranger changes it [PLAN-1]
  at       cases.yaml:3
  request  update ConfigMap a
  by       ann (groups: tenants, system:authenticated)
  changes  data.k: "a" → "b"
           metadata.labels["example.com/a"]: absent → "b"
  expected allow
  got      deny
           ValidatingAdmissionPolicy 'p' with binding 'p' denied request: k is owned

FAIL the owner changes it
  at       cases.yaml:10
  request  update ConfigMap a
  by       owner (groups: system:authenticated)
  changes  data.k: "a" → absent
  expected deny, with a message that contains `owned`
  got      allow
  why      no policy matched
           policy `p`: its match condition `stranger` is false

ok   nothing changes
3 cases: 1 passed, 2 failed
"#,
    );
}

#[test]
fn the_json_report_has_every_case_and_failure() {
    let report = replay(&on_config_maps(OWNED), UPDATES, "--format json").code(1).json();
    let message = "ValidatingAdmissionPolicy 'p' with binding 'p' denied request: k is owned";
    assert_eq!(report["cases"][0]["messages"], json!([message]));
    assert_eq!(
        report["cases"][0]["failures"],
        json!([{
            "policy": "p", "binding": "p", "action": "Deny", "cause": "false", "validation": 0,
            "reason": "Forbidden", "code": 403, "message": message,
        }])
    );
    assert_eq!(
        report["cases"][2],
        json!({
            "name": "nothing changes", "file": "cases.yaml", "expected": "allow",
            "outcome": "allow", "passed": true, "messages": [],
        })
    );
}

#[test]
fn each_way_of_not_matching_is_named() {
    let fixture = "{apiVersion: fieldfence/v1, cases: [{expect: deny, operation: deletecollection,
        oldObject: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}}]}";
    let good = on_config_maps("validations: [{expression: 'false'}]");
    for (old, new, why) in [
        ("apiGroups: ['']", "apiGroups: [core]", "has the API group `\"\"`"),
        ("'configmaps'", "configmap", "no rule names `configmaps`"),
        ("operations: ['*']", "operations: [UPDATE]", "has the operation `DELETE`"),
        ("operations:", "resourceNames: [a], operations:", "a deletecollection has no name"),
        ("policyName: p", "policyName: q", "it has no binding"),
        (
            "resourceRules:",
            "objectSelector: {matchLabels: {a: b}}, resourceRules:",
            "`objectSelector` `a=b`",
        ),
        (
            "policyName:",
            "matchResources: {namespaceSelector: {matchLabels: {a: b}}}, policyName:",
            "the namespace `default`",
        ),
    ] {
        let run = replay(&good.replace(old, new), fixture, "").code(1);
        run.stdout_has("no policy matched").stdout_has(why);
    }
}

#[test]
fn coverage_names_what_is_not_exercised() {
    let spec = format!("variables: [{{name: unread, expression: '1'}}], {OWNED}");
    let run = replay(&on_config_maps(&spec), UPDATES, "--coverage");
    run.stdout_has("policy `p`: 2 of 4 expressions fully exercised\n  peak cost ")
        .stdout_has("never ran     variable `unread` at policies.yaml:5: 1\n")
        .stdout_has("never refused validation 2 at policies.yaml:9: true\n");

    let report = replay(&on_config_maps(&spec), UPDATES, "--coverage --format json").json();
    let policy = &report["coverage"][0];
    let counts = ["ran", "passed", "refused"].map(|key| &policy["expressions"][2][key]);
    assert_eq!(json!([policy["matched"], policy["skipped"], counts]), json!([3, 1, [2, 1, 1]]));
}

#[test]
fn a_stream_is_reported_in_order_and_counted_once() {
    let policies =
        on_config_maps("validations: [{expression: \"!object.metadata.name.endsWith('7')\"}]");
    let names = (0..5000).map(|index| format!("n{index}")).collect_vec();
    let stream: String = names.iter().map(|name| config_map(name)).collect();
    let project = Project::new().file("p.yaml", policies);
    let report =
        project.run_with_input("test -p p.yaml --coverage --format json -", stream).code(1).json();
    let cases = report["cases"].as_array().unwrap().iter();
    let reported = cases.map(|case| case["name"].as_str().unwrap().rsplit(' ').next().unwrap());
    assert_eq!(reported.collect_vec(), names);
    assert_eq!(report["summary"]["failed"], 500);
    assert_eq!(report["coverage"][0]["expressions"][0]["refused"], 500);
}

#[test]
fn a_warning_on_a_plain_manifest_is_a_finding() {
    let policies = on_config_maps("validations: [{expression: 'false', message: deprecated}]");
    let run = replay(&policies.replace("[Deny]", "[Warn]"), &config_map("a"), "").code(1);
    run.stdout_has("FAIL create ConfigMap a").stdout_has("binding 'p': deprecated");
}

#[test]
fn a_namespace_in_a_stream_exists_for_what_follows() {
    let policies = on_config_maps(
        "validations: [{expression: \"!('stage' in namespaceObject.metadata.labels)\"}]",
    );
    let inside = config_map("a, namespace: shop");
    let namespace =
        "{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {stage: prod}}}";
    let run = replay(&policies, &format!("{inside}{namespace}\n---\n{inside}"), "--format json");
    let report = run.stderr_has("not given, and found no label but the name: `shop`").json();
    let outcomes = report["cases"].as_array().unwrap().iter().map(|case| &case["outcome"]);
    assert_eq!(outcomes.collect_vec(), ["allow", "allow", "deny"]);
}

#[test]
fn each_folder_of_cases_meets_its_own_bundle() {
    let expecting = |verdict| {
        format!(
            "{{apiVersion: fieldfence/v1, cases: [{{object: ../shared/a.yaml, expect: {verdict}}}]}}"
        )
    };
    let project = Project::new()
        .file("generated-policies/open.yaml", on_config_maps("validations: [{expression: 'true'}]"))
        .file(
            "generated-policies/shut.yaml",
            on_config_maps("validations: [{expression: 'false'}]"),
        )
        .file("generated-policies/kustomization.yaml", "resources: [open.yaml, shut.yaml]")
        .file("cel-tests/shared/a.yaml", config_map("a"))
        .file("cel-tests/open/cases.yaml", expecting("allow"))
        .file("cel-tests/shut/cases.yaml", expecting("deny"));
    project.run("test").code(0).stdout("2 cases: 2 passed\n");
    project.run("test ./cel-tests/shut/").code(0).stdout("1 case: 1 passed\n");
}

#[test]
fn having_nothing_to_test_is_never_a_pass() {
    let policies = on_config_maps("validations: [{expression: 'true'}]");
    let unbound = policies.split("---").next().unwrap();
    for (policies, fixture, complaint) in [
        (config_map("a").as_str(), config_map("a").as_str(), "there are no policies"),
        (&policies, "", "there are no cases"),
        (&policies, "{apiVersion: fieldfence/v1, cases: []}", "there are no cases"),
        (unbound, &config_map("a"), "no policy has a binding"),
    ] {
        replay(policies, fixture, "--format json").code(2).stdout("").stderr_has(complaint);
    }
}

#[test]
fn bad_input_is_underlined() {
    let good = on_config_maps("validations: [{expression: 'true'}]");
    let case = |keys: &str| {
        format!(
            "{{apiVersion: fieldfence/v1, cases: [{{expect: allow, oldObject: {{apiVersion: v1, kind: Node, metadata: {{name: a}}}}, {keys}}}]}}"
        )
    };
    for (policies, fixture, complaint) in [
        (
            good.clone(),
            case("patch: {spec: {unschedulabel: true}}"),
            "did you mean `unschedulable`?",
        ),
        (good.clone(), case("subresource: statsu, patch: {}"), "did you mean `status`?"),
        (
            good.replace("Binding", "Bindng"),
            config_map("a"),
            "did you mean `ValidatingAdmissionPolicyBinding`?",
        ),
        (
            good.replace("io/v1", "io/v1beta1"),
            config_map("a"),
            "use `admissionregistration.k8s.io/v1`",
        ),
        (format!("{good}---\n{}", good.replace("true", "false")), config_map("a"), "two different"),
    ] {
        replay(&policies, &fixture, "").code(2).stderr_has(complaint).stderr_has(" ^");
    }
}

#[test]
fn the_version_selects_the_library() {
    let policies = on_config_maps("validations: [{expression: \"isIP('::1')\"}]");
    replay(&policies, &config_map("a"), "").code(0);
    replay(&policies, &config_map("a"), "--kubernetes-version 1.30").code(2).stderr_has("isIP");
}

#[test]
fn aggregated_roles_hold_the_rules_of_their_parts() {
    let policies = on_config_maps(
        "validations: [{expression: \"authorizer.requestResource.check('approve').allowed()
        && authorizer.requestResource.check('get').allowed()\"}]",
    );
    let fixture = "
apiVersion: fieldfence/v1
given:
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: approver, labels: {rbac.authorization.k8s.io/aggregate-to-edit: 'true'}}
  rules: [{apiGroups: [''], resources: [configmaps], verbs: [approve]}]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: {name: admin}
  roleRef: {kind: ClusterRole, name: admin}
  subjects: [{kind: User, name: ann}]
cases:
- {user: ann, object: &object {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}, expect: allow}
- {user: bob, object: *object, expect: deny}
";
    for version in ["1.30", "1.32", "1.34"] {
        replay(&policies, fixture, &format!("--kubernetes-version {version}")).code(0);
    }
}

#[test]
fn a_bundle_knows_the_crds_of_its_rule_file() {
    let spec = "validations: [{expression: object.size == 1}]";
    let project = widget_project()
        .file(
            "generated-policies/widgets.yaml",
            policy(&rule("example.com", "v1", "widgets"), spec),
        )
        .file("cel-tests/widgets/a.yaml", WIDGET);
    project.run("test").code(0);
    project.run("test --crds upstream.yaml").code(1).stdout_has("got      deny");
}

#[test]
fn a_misspelt_kind_is_never_a_pass() {
    let policies = policy(&rule("*", "*", "ingresses"), "validations: [{expression: 'false'}]");
    for (api_version, kind, code, hint) in [
        ("apps/v1", "deployment", 2, "did you mean `Deployment`?"),
        ("app/v1", "Deployment", 2, "it is in `apps/v1`"),
        ("admission.k8s.io/v1", "AdmissionReveiw", 2, "did you mean `AdmissionReview`?"),
        ("networking.k8s.io/v1", "Ingres", 1, "though `Ingress` is"),
    ] {
        let manifest =
            format!("{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: a}}}}");
        let run = replay(&policies, &manifest, "").code(code);
        assert!((run.stdout + &run.stderr).contains(hint), "{kind}");
    }
}

#[test]
fn a_crd_in_a_stream_defines_what_follows() {
    let policies = policy(
        &rule("example.com", "v1", "widgets"),
        "validations: [{expression: object.size == 1}]",
    );
    replay(&policies, &format!("{WIDGETS}\n---\n{WIDGET}"), "").code(0);
}

#[test]
fn a_token_that_asks_for_no_audience_gets_the_servers() {
    let spec = "validations: [{expression: object.spec.audiences.size() == 1}]";
    let policies = policy(&rule("", "v1", "serviceaccounts/token"), spec);
    let account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}";
    let case = format!("{{oldObject: {account}, subresource: token, expect: allow}}");
    let fixture = format!("{{apiVersion: fieldfence/v1, cases: [{case}]}}");
    replay(&policies, &fixture, "").code(0);
}

#[test]
fn a_named_bundle_brings_its_rule_files_crds_unless_others_are_given() {
    let spec = "validations: [{expression: object.size == 1}]";
    let bundle = policy(&rule("example.com", "v1", "widgets"), spec)
        .replace("{name: p}", "{name: p, labels: {fieldfence/bundle: widgets}}");
    let case = format!("{{object: {}, expect: deny}}", WIDGET.trim());
    let project = widget_project()
        .file("generated-policies/widgets.yaml", bundle)
        .file("plain.yaml", WIDGET)
        .file(
            "given.yaml",
            format!("{{apiVersion: fieldfence/v1, given: [upstream.yaml], cases: [{case}]}}"),
        );
    project.run("test plain.yaml given.yaml").code(0);
    project.run("test plain.yaml given.yaml --policies generated-policies/widgets.yaml").code(0);
}
