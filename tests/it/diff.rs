//! `fieldfence diff`.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::support::{
    cli::Project,
    packs::{PACKS, packs, read},
};

const OLD: &str = r#"apiVersion: fieldfence/v1
name: web
principals:
  operator: {serviceAccounts: [ops/operator], users: [bob]}
  sre: {groups: [sre]}
rules:
- name: managed
  resource: deployments.apps
  match: {namespaces: [shop, bank]}
  delete: operator
  fields:
    spec.replicas: operator
    spec.strategy.type: {values: [Recreate, RollingUpdate]}
    metadata.labels.tier: {owner: operator, placeholder: low}
    metadata.annotations.token: {sensitive: true, values: [hunter1, hunter2]}
  validations:
  - {expression: object.spec.minReadySeconds < 5}
- {name: maps, resource: configmaps, create: operator}
"#;

fn edited(edits: &[(&str, &str)]) -> Project {
    let new = edits.iter().fold(OLD.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    });
    Project::new().file("old.yaml", OLD).file("new.yaml", new)
}

fn changes(project: &Project, arguments: &str) -> Vec<Value> {
    let run = project
        .run(&format!("diff --format json {arguments}"))
        .code(1);
    let diff: Value = serde_json::from_str(&run.stdout).unwrap();
    ["loosened", "tightened"]
        .map(|list| diff[list].as_array().unwrap().clone())
        .concat()
}

fn sentence(change: &Value) -> String {
    let [who, may, right, objects] =
        ["who", "may", "right", "objects"].map(|key| change[key].as_str().unwrap());
    format!("{who} {may} {right} / {objects}")
}

#[test]
fn respelling_makes_no_difference() {
    let maps = "- {name: maps, resource: configmaps, create: operator}\n";
    let split = "- {name: again, resource: deployments.apps, match: {namespaces: [bank]}, fields: {spec.replicas: operator}}
- {name: more, resource: deployments.apps, match: {namespaces: shop}, fields: {spec.replicas: operator}}\n";
    for edits in [
        &[
            ("operator}", "boss}"),
            ("operator\n", "boss\n"),
            ("operator:", "boss:"),
            ("owner: operator", "owner: boss"),
        ][..],
        &[("name: managed", "name: other\n  because: Reworded.")],
        &[(maps, ""), ("rules:\n", &format!("rules:\n{maps}"))],
        &[
            ("[shop, bank]", "[bank, shop]"),
            ("[Recreate, RollingUpdate]", "[RollingUpdate, Recreate]"),
        ],
        &[(
            "serviceAccounts: [ops/operator], users: [bob]",
            "users: [bob, 'system:serviceaccount:ops:operator']",
        )],
        &[(
            "spec.replicas: operator",
            "spec[\"replicas\"]: {owner: [operator]}\n    spec.paused: anyone",
        )],
        &[
            ("    spec.replicas: operator\n", ""),
            (maps, &format!("{maps}{split}")),
        ],
        &[(
            "object.spec.minReadySeconds < 5",
            "(object.spec.minReadySeconds<5), message: too slow",
        )],
    ] {
        edited(edits)
            .run("diff old.yaml new.yaml")
            .stdout("no difference in meaning\n")
            .code(0);
    }
    let project = packs();
    for pack in PACKS {
        project
            .run(&format!("diff rules/{pack}.yaml rules/{pack}.yaml"))
            .code(0);
    }
}

#[test]
fn each_change_says_who_may_do_what() {
    const OTHERS: &str = "anyone but operator (user bob, service account ops/operator)";
    const BOTH: &str = "every Deployment in namespace shop or bank";
    for (edit, expected) in [
        (
            ("create: operator", "create: [operator, sre]"),
            vec!["sre (group sre) may now create the object / every ConfigMap".to_owned()],
        ),
        (
            ("create: operator", "create: operator, mode: warn"),
            vec![format!(
                "{OTHERS} may now create the object / every ConfigMap"
            )],
        ),
        (
            ("create: operator", "create: operator, match: {names: [a]}"),
            vec![format!(
                "{OTHERS} may now create the object / every ConfigMap"
            )],
        ),
        (
            ("[Recreate, RollingUpdate]", "[RollingUpdate]"),
            vec![format!(
                "anyone may no longer set spec.strategy.type to \"Recreate\" / {BOTH}"
            )],
        ),
        (
            ("placeholder: low", "setOnCreate: anyone"),
            vec![format!(
                "{OTHERS} may now set metadata.labels.tier on create / {BOTH}"
            )],
        ),
        (
            ("placeholder: low", "placeholder: low, once: true"),
            vec![format!(
                "operator (user bob, service account ops/operator) may no longer change metadata.labels.tier once it is set / {BOTH}"
            )],
        ),
        (
            (
                "  delete: operator",
                "  delete: operator\n  leaveOpen: [scale]",
            ),
            vec![format!(
                "{OTHERS} may now change spec.replicas through scale / {BOTH}"
            )],
        ),
        (
            ("< 5}", "< 6, operations: [create]}"),
            vec![
                format!(
                    "anyone may now create the object where this is false: object.spec.minReadySeconds < 5 / {BOTH}"
                ),
                format!(
                    "anyone may now update the object where this is false: object.spec.minReadySeconds < 5 / {BOTH}"
                ),
                format!(
                    "anyone may no longer create the object where this is false: object.spec.minReadySeconds < 6 / {BOTH}"
                ),
            ],
        ),
    ] {
        let found = changes(&edited(&[edit]), "old.yaml new.yaml");
        assert_eq!(found.iter().map(sentence).collect::<Vec<_>>(), expected);
    }
}

/// The examples are replayed through both compiled bundles, which `diff` never reads.
#[test]
fn each_example_has_the_verdicts_that_it_claims() {
    for (edit, mentioned) in [
        (
            ("users: [bob]", "users: [bob, carol]"),
            "operator (user carol) may now",
        ),
        (
            ("users: [bob]", "users: ['b*']"),
            "operator (user b*) may now",
        ),
        (
            ("rules:", "breakGlass: sre\nrules:"),
            "sre (group sre) may now",
        ),
        (
            ("rules:", "controlPlane: sre\nrules:"),
            "may now use the control plane's exemptions",
        ),
        (
            ("[shop, bank]", "[shop, bank, zoo]"),
            "/ every Deployment in namespace zoo",
        ),
        (
            ("  delete: operator", "  delete: operator\n  mode: audit"),
            "may now delete",
        ),
        (
            ("  delete: operator", "  delete: operator\n  appliesTo: sre"),
            "anyone but",
        ),
        (
            ("placeholder: low", "placeholder: high"),
            "to \"high\" on create",
        ),
        (
            (
                "RollingUpdate]}",
                "RollingUpdate], reserved: {Recreate: sre}}",
            ),
            "anyone but sre",
        ),
        (
            ("placeholder: low", "placeholder: low, required: true"),
            "may no longer leave out",
        ),
        (
            (
                "  validations:",
                "  exclusive: [[metadata.labels.a, metadata.labels.b]]\n  validations:",
            ),
            "set both",
        ),
    ] {
        let project = edited(&[edit]);
        let found = changes(&project, "old.yaml new.yaml");
        assert!(
            found
                .iter()
                .all(|one| one["example"].is_object() || sentence(one).contains("this is false")),
            "{found:#?}"
        );
        assert!(
            found.iter().any(|one| sentence(one).contains(mentioned)),
            "{found:#?}"
        );
        // A redacted example cannot be replayed.
        let shown = found
            .iter()
            .filter(|one| one["example"].is_object() && !one.to_string().contains("redacted"));
        for (file, verdict) in [("old.yaml", "before"), ("new.yaml", "after")] {
            let cases = shown.clone().map(|change| {
                let mut case = change["example"].clone();
                case["name"] = case.as_object_mut().unwrap().remove("summary").unwrap();
                case["expect"] = change[verdict].clone();
                case
            });
            let rules = std::fs::read_to_string(project.path(file)).unwrap();
            let rules = rules.replace("object.spec.minReadySeconds < 5", "1 < 5");
            project.write(
                "bundle.yaml",
                project.run_with_input("compile -", rules).code(0).stdout,
            );
            project.write(
                "cases.yaml",
                json!({"apiVersion": "fieldfence/v1", "cases": Value::from_iter(cases)})
                    .to_string(),
            );
            project
                .run("test cases.yaml --policies bundle.yaml")
                .code(0);
        }
    }
}

#[test]
fn the_objects_to_prune_are_listed_in_every_format() {
    let project = edited(&[(
        "- {name: maps, resource: configmaps, create: operator}\n",
        "",
    )]);
    for format in ["text", "json", "markdown"] {
        let run = project
            .run(&format!("diff old.yaml new.yaml --format {format}"))
            .code(1);
        run.stdout_has("ValidatingAdmissionPolicyBinding")
            .stdout_has("web.protect.configmaps")
            .stdout_has("fieldfence/bundle=web");
    }
}

#[test]
fn secrets_stay_secret_and_markup_stays_text() {
    let project = edited(&[
        (
            "{sensitive: true, values: [hunter1, hunter2]}",
            "{values: [hunter2, hunter3]}",
        ),
        ("users: [bob]", "users: [bob, '<b>|x']"),
    ]);
    for format in ["text", "json", "markdown"] {
        let run = project
            .run(&format!("diff old.yaml new.yaml --format {format}"))
            .code(1);
        let report = run.stdout_has("is no longer sensitive").stdout;
        assert!(!report.contains("hunter"), "{report}");
        assert!(format != "markdown" || !report.contains("<b>"), "{report}");
    }
}

#[test]
fn a_piped_file_finds_its_crds_beside_the_other() {
    let old = read("rules/autonode.yaml").replace("breakGlass: sre\n", "");
    packs()
        .run_with_input("diff - rules/autonode.yaml", old)
        .code(1)
        .stdout_has("sre (group sre) may now change spec.userData");
}
