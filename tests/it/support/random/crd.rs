use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::{one_in, pick};

pub const FIELDS: [&str; 7] = ["name", "in", "namespace", "a-b", "size", "x", "it's \"a\\b\"(.+)"];

pub fn crd(rng: &mut Rng) -> Value {
    let mut spec = object(rng, 3);
    spec["properties"]["replicas"] = json!({"type": "integer"});
    let mut status = object(rng, 1);
    status["properties"]["replicas"] = json!({"type": "integer"});
    let mut subresources = json!({});
    if rng.bool() {
        subresources["status"] = json!({});
    }
    if one_in(rng, 3) {
        subresources["scale"] =
            json!({"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"});
    }
    let group = format!("g{}.example.com", rng.u32(..));
    let schema = json!({"type": "object", "properties": {"spec": spec, "status": status}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("things.{group}")},
        "spec": {
            "group": group,
            "names": {"plural": "things", "kind": "Thing"},
            "scope": if one_in(rng, 4) { "Cluster" } else { "Namespaced" },
            "versions": [{"name": "v1", "served": true, "storage": true, "subresources": subresources, "schema": {"openAPIV3Schema": schema}}],
        },
    })
}

fn object(rng: &mut Rng, depth: u8) -> Value {
    let properties: Map<_, _> =
        (0..rng.u8(2..5)).map(|_| (pick(rng, &FIELDS).to_owned(), property(rng, depth))).collect();
    let mut schema = json!({"type": "object", "properties": properties});
    if one_in(rng, 8) {
        schema["x-kubernetes-preserve-unknown-fields"] = json!(true);
    }
    schema
}

fn property(rng: &mut Rng, depth: u8) -> Value {
    let mut schema = node(rng, depth);
    if one_in(rng, 6) {
        schema["nullable"] = json!(true);
    }
    if one_in(rng, 5)
        && let Some(default) = default(rng, &schema)
    {
        schema["default"] = default;
    }
    schema
}

fn node(rng: &mut Rng, depth: u8) -> Value {
    match rng.u8(..if depth == 0 { 6 } else { 14 }) {
        0..=2 => json!({"type": "string"}),
        3 => json!({"type": "integer"}),
        4 => json!({"type": "boolean"}),
        5 => json!({"x-kubernetes-int-or-string": true}),
        6 => json!({"x-kubernetes-preserve-unknown-fields": true}),
        7 => json!({"type": "array", "items": node(rng, 0)}),
        8 => json!({"type": "object", "additionalProperties": node(rng, depth - 1)}),
        9 | 10 => object(rng, depth - 1),
        _ => json!({"type": "array", "items": object(rng, depth - 1)}),
    }
}

fn default(rng: &mut Rng, schema: &Value) -> Option<Value> {
    Some(match schema["type"].as_str()? {
        "string" => json!("a"),
        "integer" => json!(1),
        "boolean" => json!(true),
        "array" => default(rng, &schema["items"]).into_iter().collect(),
        _ => {
            let properties = schema["properties"].as_object().into_iter().flatten();
            properties
                .filter_map(|(name, child)| {
                    Some((name.clone(), default(rng, child).filter(|_| rng.bool())?))
                })
                .collect()
        }
    })
}
