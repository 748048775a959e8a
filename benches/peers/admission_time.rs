//! The time that kube-apiserver spends in admission on a harmless update, by its own metric: a compiled
//! bundle against one hand-written policy that exempts the owner and has a validation for each field.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use fieldfence::cluster::{Binaries, Call, Client, PatchType, Server};
use fieldfence::diagnostic::Diagnostic;
use fieldfence::files;
use fieldfence::request::User;
use itertools::{Itertools, iproduct};
use serde_json::{Map, Value, json};

use crate::Outcome;
use crate::table::Table;

/// The two forms take turns, and each is given its fastest round: other work on the machine only adds time.
const ROUNDS: usize = 9;
const UPDATES: u32 = 40;
const OWNER: &str = "owner";
const USERS: [&str; 2] = ["stranger", OWNER];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Compiled,
    HandWritten,
}

struct Subject {
    title: &'static str,
    group: &'static str,
    plural: &'static str,
    object: Value,
    /// Fifty of them, each as its keys.
    fields: Vec<Vec<String>>,
}

pub fn run(folder: &Path, table: &mut Table) -> Outcome {
    let subjects = [deployment(), custom_resource()];
    std::fs::write(folder.join("crd.json"), crd().to_string())?;
    let server = Server::start(&Binaries::find().map_err(failure)?, &[], &[]).map_err(failure)?;
    let client = server.client();
    for object in [&crd()].into_iter().chain(subjects.iter().map(|subject| &subject.object)) {
        client.apply(object).map_err(failure)?;
    }

    let mut times: BTreeMap<_, Duration> = BTreeMap::new();
    for (count, _, form) in iproduct!([5, 50], 0..ROUNDS, [Form::Compiled, Form::HandWritten]) {
        let policies = match form {
            Form::Compiled => compiled(&subjects, count, folder)?,
            Form::HandWritten => subjects.iter().flat_map(|one| hand_written(one, count)).collect(),
        };
        let measured = with_policies(client, &policies, || {
            for (subject, user) in iproduct!(&subjects, USERS) {
                check_protection(client, subject, user)?;
            }
            let mut total = time_in_policies(client)?;
            for (subject, user) in iproduct!(&subjects, USERS) {
                let harmless = update(
                    client,
                    subject,
                    user,
                    &json!({"metadata": {"labels": {"touched": "true"}}}),
                )?;
                (0..UPDATES).try_for_each(|_| client.require(&harmless).map(drop))?;
                let before = std::mem::replace(&mut total, time_in_policies(client)?);
                let time = (total - before) / UPDATES;
                let fastest = times.entry((count, user, subject.title, form)).or_insert(time);
                *fastest = time.min(*fastest);
            }
            Ok(())
        });
        measured.map_err(failure)?;
    }

    for (((count, user, title, _), ours), (_, theirs)) in times.into_iter().tuples() {
        let what = format!("{title}, {count} owned fields, by the {user}");
        table.time(&what, "admission time", ours, Some(("hand-written", theirs)));
    }
    Ok(())
}

fn with_policies(
    client: &Client,
    policies: &[Value],
    action: impl FnOnce() -> Result<(), Diagnostic>,
) -> Result<(), Diagnostic> {
    policies.iter().try_for_each(|policy| client.apply(policy).map(drop))?;
    client.wait_for_policies()?;
    action()?;
    policies
        .iter()
        .try_for_each(|policy| client.require(&Call::delete(client.path_of(policy)?)).map(drop))
}

fn update(
    client: &Client,
    subject: &Subject,
    username: &str,
    patch: &Value,
) -> Result<Call, Diagnostic> {
    let user = User {
        username: username.into(),
        groups: vec!["system:masters".into()],
        ..User::default()
    };
    Ok(Call::patch(client.path_of(&subject.object)?, PatchType::Merge, patch).by(&user).dry_run())
}

/// A policy that matches nothing would be fast too.
fn check_protection(client: &Client, subject: &Subject, username: &str) -> Result<(), Diagnostic> {
    let owned = subject.fields[0].iter().rfold(json!("changed"), |value, key| json!({key: value}));
    match client.send(&update(client, subject, username, &owned)?)?.is_success()
        == (username == OWNER)
    {
        true => Ok(()),
        false => {
            Err(Diagnostic::new("the policy that is measured does not protect its first field"))
        }
    }
}

/// The total so far, for updates that were admitted.
fn time_in_policies(client: &Client) -> Result<Duration, Diagnostic> {
    const SERIES: &str = r#"apiserver_admission_controller_admission_duration_seconds_sum{name="ValidatingAdmissionPolicy",operation="UPDATE",rejected="false",type="validate"} "#;
    let metrics = client.require(&Call::get("/metrics").accept("text/plain"))?;
    let mut lines = metrics.as_str().unwrap_or_default().lines();
    let seconds = lines.find_map(|line| line.strip_prefix(SERIES)?.parse().ok());
    seconds
        .map(Duration::from_secs_f64)
        .ok_or_else(|| Diagnostic::new("the server lacks the admission metric"))
}

fn compiled(subjects: &[Subject], count: usize, folder: &Path) -> Outcome<Vec<Value>> {
    let rules = subjects.iter().map(|subject| {
        let field = |keys: &Vec<String>| {
            let path = keys.iter().map(|key| if key.contains('/') { format!("[{key:?}]") } else { format!(".{key}") });
            (path.collect::<String>().split_off(1), json!({"owner": OWNER, "setOnCreate": "anyone"}))
        };
        let fields: Map<_, _> = subject.fields.iter().take(count).map(field).collect();
        json!({"name": subject.plural, "resource": format!("{}.{}", subject.plural, subject.group), "fields": fields})
    });
    let file = json!({
        "apiVersion": "fieldfence/v1",
        "name": "measured",
        "crds": ["crd.json"],
        "principals": {OWNER: {"users": [OWNER]}},
        "rules": rules.collect_vec(),
    });
    let [rules, bundle] = ["rules.json", "bundle.yaml"].map(|name| folder.join(name));
    std::fs::write(&rules, file.to_string())?;
    let mut compile = Command::new(env!("CARGO_BIN_EXE_fieldfence"));
    if !compile
        .arg("compile")
        .arg(rules)
        .stdout(std::fs::File::create(&bundle)?)
        .status()?
        .success()
    {
        return Err("the rules do not compile".into());
    }
    let objects = files::objects(&[bundle]).map_err(|problems| format!("{problems:?}"))?;
    Ok(objects.iter().map(|object| Value::clone(&object.value)).collect())
}

fn hand_written(subject: &Subject, count: usize) -> [Value; 2] {
    let validations = subject.fields.iter().take(count).map(|keys| {
        let path = keys.iter().map(|key| if key.contains('/') { format!("[?'{key}']") } else { format!(".?{key}") });
        let path: String = path.collect();
        json!({"expression": format!("object{path} == oldObject{path}"), "message": format!("{} is the owner's", keys.join("."))})
    });
    let rule = json!({"apiGroups": [subject.group], "apiVersions": ["v1"], "resources": [subject.plural], "operations": ["UPDATE"]});
    let policy = json!({
        "matchConstraints": {"resourceRules": [rule]},
        "matchConditions": [{"name": "not-the-owner", "expression": format!("request.userInfo.username != '{OWNER}'")}],
        "validations": validations.collect_vec(),
    });
    let binding = json!({"policyName": subject.plural, "validationActions": ["Deny"]});
    [("ValidatingAdmissionPolicy", policy), ("ValidatingAdmissionPolicyBinding", binding)].map(|(kind, spec)| {
        json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": subject.plural}, "spec": spec})
    })
}

/// Twenty fields of the Pod template, then annotations.
fn deployment() -> Subject {
    const POD_FIELDS: &str = "priorityClassName nodeSelector affinity securityContext volumes tolerations hostNetwork \
        hostPID hostIPC dnsPolicy dnsConfig hostAliases imagePullSecrets initContainers runtimeClassName schedulerName \
        subdomain terminationGracePeriodSeconds topologySpreadConstraints automountServiceAccountToken";
    let keys = |keys: &[&str]| keys.iter().map(|&key| key.to_owned()).collect();
    let annotations = || (0..30).map(|number| format!("example.com/setting-{number}"));
    let pod_fields =
        POD_FIELDS.split_whitespace().map(|field| keys(&["spec", "template", "spec", field]));
    let container = |name| {
        json!({
            "name": name,
            "image": "example.com/app:1",
            "args": ["--port=8080", "--verbose"],
            "env": (0..5).map(|number| json!({"name": format!("SETTING_{number}"), "value": "on"})).collect_vec(),
            "resources": {"requests": {"cpu": "100m", "memory": "64Mi"}},
        })
    };
    let labels = json!({"app": "web"});
    let pod = json!({
        "containers": [container("app"), container("proxy")],
        "priorityClassName": "high",
        "nodeSelector": {"pool": "web"},
        "securityContext": {"runAsNonRoot": true},
        "volumes": [{"name": "scratch", "emptyDir": {}}],
    });
    Subject {
        title: "Deployment",
        group: "apps",
        plural: "deployments",
        object: json!({
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": {"name": "web", "annotations": annotations().take(5).map(|key| (key, json!("on"))).collect::<Map<_, _>>()},
            "spec": {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}},
        }),
        fields: pod_fields
            .chain(annotations().map(|key| keys(&["metadata", "annotations", &key])))
            .collect(),
    }
}

fn custom_resource() -> Subject {
    Subject {
        title: "custom resource",
        group: "example.com",
        plural: "widgets",
        object: json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "web"}, "spec": settings(&json!("on"))}),
        fields: settings(&Value::Null)
            .into_iter()
            .take(50)
            .map(|(key, _)| vec!["spec".to_owned(), key])
            .collect(),
    }
}

fn crd() -> Value {
    let spec = json!({"type": "object", "properties": settings(&json!({"type": "string"}))});
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "widgets.example.com"},
        "spec": {
            "group": "example.com",
            "scope": "Namespaced",
            "names": {"plural": "widgets", "kind": "Widget"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        },
    })
}

fn settings(value: &Value) -> Map<String, Value> {
    (0..60).map(|number| (format!("setting{number:02}"), value.clone())).collect()
}

fn failure(problem: Diagnostic) -> String {
    problem.message
}
