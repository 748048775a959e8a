//! The objects, the paths that are owned in them, and the updates that are timed.

use itertools::Itertools;
use serde_json::{Map, Value, json};

pub struct Subject {
    pub title: &'static str,
    pub group: &'static str,
    pub plural: &'static str,
    pub object: Value,
    /// Fifty of them.
    pub owned: Vec<Owned>,
    /// A JSON patch that changes the first owned path.
    pub trespass: Value,
    /// A JSON patch that changes something unowned, in the map or list that holds the owned paths.
    pub edit_beside: Value,
}

pub struct Owned {
    /// As a rule file spells it.
    pub path: String,
    /// What a person would write to protect it.
    pub validation: String,
}

impl Owned {
    fn field(keys: &[&str]) -> Self {
        let steps = keys.iter().map(|key| match key.contains('/') {
            true => (format!("[{key:?}]"), format!("[?'{key}']")),
            false => (format!(".{key}"), format!(".?{key}")),
        });
        let (mut path, read): (String, String) = steps.unzip();
        Self { path: path.split_off(1), validation: format!("object{read} == oldObject{read}") }
    }

    fn variable(name: &str) -> Self {
        let read = format!(
            ".spec.template.spec.containers.map(c, c.?env.orValue([]).filter(e, e.name == '{name}'))"
        );
        Self {
            path: format!("spec.template.spec.containers[name=*].env[name={name}]"),
            validation: format!("object{read} == oldObject{read}"),
        }
    }

    fn annotation_prefix(prefix: &str) -> Self {
        let [old, new] =
            ["oldObject", "object"].map(|object| format!("{object}.metadata.?annotations"));
        let kept = |side| {
            format!(
                "{side}.orValue({{}}).all(k, !k.startsWith('{prefix}') || {new}[?k] == {old}[?k])"
            )
        };
        Self {
            path: format!("metadata.annotations[\"{prefix}*\"]"),
            validation: [&old, &new].map(kept).join(" && "),
        }
    }
}

/// A JSON patch.
pub fn set(pointer: &str, value: impl Into<Value>) -> Value {
    json!([{"op": "add", "path": pointer, "value": value.into()}])
}

/// Twenty fields of the Pod template, then annotations.
pub fn deployment() -> Subject {
    const POD_FIELDS: &str = "priorityClassName nodeSelector affinity securityContext volumes tolerations hostNetwork \
        hostPID hostIPC dnsPolicy dnsConfig hostAliases imagePullSecrets initContainers runtimeClassName schedulerName \
        subdomain terminationGracePeriodSeconds topologySpreadConstraints automountServiceAccountToken";
    let fields = POD_FIELDS
        .split_whitespace()
        .map(|field| Owned::field(&["spec", "template", "spec", field]));
    let annotations =
        (0..30).map(|number| Owned::field(&["metadata", "annotations", &annotation(number)]));
    Subject {
        title: "Deployment, fields",
        group: "apps",
        plural: "deployments",
        object: workload("Deployment"),
        owned: fields.chain(annotations).collect(),
        trespass: set("/spec/template/spec/priorityClassName", "changed"),
        edit_beside: set("/spec/template/spec/containers/0/image", "example.com/app:2"),
    }
}

pub fn custom_resource() -> Subject {
    let spec = settings(&json!("on"));
    Subject {
        title: "custom resource, fields",
        group: "example.com",
        plural: "widgets",
        owned: spec.keys().take(50).map(|key| Owned::field(&["spec", key])).collect(),
        object: json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "web"}, "spec": spec}),
        trespass: set("/spec/setting00", "changed"),
        edit_beside: set("/spec/setting59", "changed"),
    }
}

pub fn list_items() -> Subject {
    let variable = json!({"name": "UNOWNED", "value": "on"});
    Subject {
        title: "StatefulSet, list items",
        group: "apps",
        plural: "statefulsets",
        object: workload("StatefulSet"),
        owned: (0..50).map(|number| Owned::variable(&format!("SETTING_{number}"))).collect(),
        trespass: set("/spec/template/spec/containers/0/env/0/value", "changed"),
        edit_beside: set("/spec/template/spec/containers/0/env/-", variable),
    }
}

pub fn key_patterns() -> Subject {
    Subject {
        title: "DaemonSet, key patterns",
        group: "apps",
        plural: "daemonsets",
        object: workload("DaemonSet"),
        owned: (0..50).map(|number| Owned::annotation_prefix(&prefix(number))).collect(),
        trespass: set("/metadata/annotations", json!({})),
        edit_beside: set("/metadata/annotations/unowned", "on"),
    }
}

fn workload(kind: &str) -> Value {
    let container = |name| {
        json!({
            "name": name,
            "image": "example.com/app:1",
            "args": ["--port=8080", "--verbose"],
            "env": (0..5).map(|number| json!({"name": format!("SETTING_{number}"), "value": "on"})).collect_vec(),
            "resources": {"requests": {"cpu": "100m", "memory": "64Mi"}},
        })
    };
    let pod = json!({
        "containers": [container("app"), container("proxy")],
        "priorityClassName": "high",
        "nodeSelector": {"pool": "web"},
        "securityContext": {"runAsNonRoot": true},
        "volumes": [{"name": "scratch", "emptyDir": {}}],
    });
    let labels = json!({"app": "web"});
    let annotations: Value = (0..5).map(|number| (annotation(number), "on")).collect();
    json!({
        "apiVersion": "apps/v1",
        "kind": kind,
        "metadata": {"name": "web", "annotations": annotations},
        "spec": {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}},
    })
}

fn prefix(number: usize) -> String {
    format!("part-{number}.example.com/")
}

fn annotation(number: usize) -> String {
    prefix(number) + "setting"
}

pub fn crd() -> Value {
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
