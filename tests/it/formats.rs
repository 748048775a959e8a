//! JUnit, Markdown, HTML and SARIF.

use serde_json::json;

use crate::support::cli::Project;

/// Markup of every format, and what steers a terminal, as YAML spells it.
const MARKUP: &str =
    r"<script>x</script> ]]> &amp; | [a](b) **c** `d` {{ 1 + 1 }} \e[31m \uFFFF\n# e";

fn rules(because: &str) -> String {
    format!(
        "apiVersion: fieldfence/v1
name: locked
principals: {{owner: {{users: [owner]}}}}
rules:
- {{name: \"{because}\", resource: configmaps, fields: {{data.key: owner}}, because: \"{because}\"}}
"
    )
}

fn project(text: &str) -> Project {
    let cases = format!(
        "apiVersion: fieldfence/v1
cases:
- name: refused
  id: OCP-1
  oldObject: &map {{apiVersion: v1, kind: ConfigMap, metadata: {{name: a}}}}
  patch: {{data: {{key: b}}}}
  expect: deny
- {{name: \"{text}\", id: \"{text}\", oldObject: *map, patch: {{data: {{key: b}}}}, expect: allow}}
"
    );
    let project = Project::new()
        .file("rules/locked.yaml", rules(text))
        .file("cel-tests/locked/cases.yaml", cases);
    let bundle = project.run("compile").code(0).stdout;
    project.file("generated-policies/locked.yaml", bundle)
}

#[test]
fn junit_has_each_id_as_a_property_and_each_failure_with_its_cause() {
    for command in ["test", "build"] {
        project("wrong")
            .run(&format!("{command} --format junit"))
            .code(1)
            .stdout_has(r#"<property name="polarion-testcase-id" value="OCP-1"/>"#)
            .stdout_has(r#"<failure message="expected allow, got deny">"#)
            .stdout_has("data.key is owned by owner");
    }
}

#[test]
fn junit_fails_where_a_case_could_not_be_run() {
    project("wrong")
        .file(
            "cel-tests/locked/bad.yaml",
            "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, dta: {}}",
        )
        .run("test --format junit")
        .code(2)
        .stdout_has("<error message=");
}

#[test]
fn markdown_is_a_test_plan() {
    for command in ["test", "build"] {
        project("wrong")
            .run(&format!("{command} --format markdown"))
            .code(1)
            .stdout_has("| Id | Case | Expected | Outcome | Result |\n|---|---|---|---|---|\n")
            .stdout_has("| OCP-1 | refused | deny | deny | passed |\n")
            .stdout_has("| wrong | wrong | allow | deny | **failed** |\n");
    }
}

#[test]
fn markup_stays_text() {
    let project = project(MARKUP);
    for (commands, formats) in [
        (&["test --coverage", "build"][..], &["junit", "markdown", "html"][..]),
        (&["explain"], &["markdown", "html"]),
    ] {
        for (command, format) in itertools::iproduct!(commands, formats) {
            let run = project.run(&format!("{command} --format {format}"));
            let page = run.stdout_has("&lt;script&gt;x&lt;/script&gt;").stdout;
            for active in ["<script", "]]>", "\x1b", "\n# e"] {
                assert!(!page.contains(active), "{active} in {command}:\n{page}");
            }
            // Inside `<pre>`, Markdown has no effect.
            let parts = page.split("<pre>").map(|part| part.rsplit("</pre>").next().unwrap());
            let prose: String = parts.collect();
            match *format {
                "markdown" => assert!(
                    ["[a](b)", "**c**", "`d`", "; | "].iter().all(|one| !prose.contains(one)),
                    "{prose}"
                ),
                "junit" => assert!(!page.contains('\u{ffff}')),
                _ => assert!(!page.contains("src=") && !page.contains("<link")),
            }
        }
    }
}

#[test]
fn sarif_places_rule_errors() {
    let broken = rules("a").replace("data.key", "dta.key");
    let project = Project::new().file("rules/my rules.yaml", broken);
    for command in ["build", "compile"] {
        let run = project.run(&format!("{command} --format sarif")).code(2);
        let log = run.json();
        let result = &log["runs"][0]["results"][0];
        assert_eq!(result["ruleId"], log["runs"][0]["tool"]["driver"]["rules"][0]["id"]);
        assert_eq!(
            result["locations"][0]["physicalLocation"],
            json!({
                "artifactLocation": {"uri": "rules/my%20rules.yaml"},
                "region": {"startLine": 5, "startColumn": 46, "endLine": 5, "endColumn": 49},
            })
        );
    }
}

#[test]
fn sarif_has_failed_cases_and_is_empty_for_sound_rules() {
    let project = project("wrong");
    project.run("build --format sarif").code(1).stdout_has("\"failed-case\"");
    project.run("compile --format sarif").code(0).stdout_has("\"results\": []");
}

#[test]
fn a_command_offers_only_its_own_formats() {
    Project::new()
        .run("test --format sarif")
        .code(2)
        .stderr_has("text, json, markdown, html, junit]");
}
