//! What a report must never show.

use super::{config_map, on_config_maps, policy, replay, rule};

#[test]
fn no_report_shows_a_secret() {
    let echo = "
      validations: [
        {expression: 'false', messageExpression: \"'%s'.format([object.data.k])\"},
        {expression: 'false', messageExpression: \"'%s'.format([object.metadata.annotations])\"},
        {expression: 'object.data[object.data.k] == 1'}],
      auditAnnotations: [{key: a, valueExpression: string(oldObject.data.k)}]";
    let policies = policy(&rule("", "v1", "*"), echo).replacen(
        "{name: p}",
        r#"{name: p, annotations: {fieldfence/sensitive: '["data.k"]'}}"#,
        1,
    );
    let fixture = |kind: &str, field: &str, patch: &str| {
        format!(
            r#"
apiVersion: fieldfence/v1
cases:
- expect: allow
  oldObject:
    apiVersion: v1
    kind: {kind}
    metadata:
      name: a
      annotations: {{kubectl.kubernetes.io/last-applied-configuration: '{{"{field}":{{"k":"hunter1"}}}}'}}
    {field}: {{k: hunter2}}
  patch: {patch}
"#
        )
    };
    let applied =
        "metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: null}}";
    for (kind, field) in [("Secret", "stringData"), ("ConfigMap", "data")] {
        for (patch, code) in [
            (format!("{{{field}: {{k: hunter3}}}}"), 1),
            (format!("{{{field}: {{k: hunter3}}, {applied}}}"), 1),
            (format!("{{{field}: {{k: hunter3}}, misspelt: 1}}"), 2),
            (format!("[{{op: add, path: /{field}/k/deep, value: hunter3}}]"), 2),
        ] {
            for flags in ["", "--format json"] {
                let run = replay(&policies, &fixture(kind, field, &patch), flags).code(code);
                let shown = run.stdout + &run.stderr;
                // The second is how base64 starts `hunter`.
                assert!(!shown.contains("hunter") && !shown.contains("aHVudGVy"), "{shown}");
                assert!(
                    shown.contains(if code == 1 { "[redacted]" } else { "cases.yaml:12" }),
                    "{shown}"
                );
            }
        }
    }
}

#[test]
fn a_secret_that_is_a_param_is_hidden_too() {
    let spec = "paramKind: {apiVersion: v1, kind: Secret},
        validations: [{expression: 'false', messageExpression: string(params.data.k)}]";
    let binding = "[Deny], paramRef: {name: a, parameterNotFoundAction: Deny}";
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {k: hunter2}}";
    let policies = format!("{secret}\n---\n{}", on_config_maps(spec).replace("[Deny]", binding));
    replay(&policies, &config_map("a"), "").stdout_has("denied request: [redacted]\n");
}

#[test]
fn a_secret_is_hidden_though_trimmed_quoted_or_cut() {
    let spec = "validations: [{expression: 'false', messageExpression: \"'it is ' + string(object.data.k)\"}]";
    let sensitive = r#"{name: p, annotations: {fieldfence/sensitive: '["data.k"]'}}"#;
    let policies = on_config_maps(spec).replacen("{name: p}", sensitive, 1);
    for value in ["hunter2\n".to_owned(), r#"hunter<"2">"#.to_owned(), "hunter2".repeat(700)] {
        let object = serde_json::json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"k": value}});
        let run = replay(
            &policies.replace("[Deny]", "[Warn, Audit]"),
            &object.to_string(),
            "--format json",
        );
        let shown = run.code(1).stdout_has("it is [redacted]").stdout;
        assert!(!shown.contains("hunter"), "{shown}");
    }
}
