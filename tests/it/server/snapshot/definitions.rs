//! Cuts the server's OpenAPI schemas down to what fieldfence reads.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::{Value, json};

const KEPT: [&str; 8] = [
    "enum",
    "format",
    "required",
    "type",
    "x-kubernetes-list-map-keys",
    "x-kubernetes-list-type",
    "x-kubernetes-patch-merge-key",
    "x-kubernetes-patch-strategy",
];

/// `core.v1.Pod` for `#/components/schemas/io.k8s.api.core.v1.Pod`.
pub fn short_name(name: &str) -> String {
    name.split('.').tail(3).join(".")
}

pub fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

pub fn trim(schema: &Value) -> Value {
    let reference = schema.get("$ref").unwrap_or(&schema["allOf"][0]["$ref"]);
    let mut trimmed = reference.as_str().map_or(json!({}), |name| refer(&short_name(name)));
    for key in KEPT.into_iter().filter(|key| schema.get(key).is_some()) {
        trimmed[key] = schema[key].clone();
    }
    for key in ["items", "additionalProperties"] {
        if let Some(entries) = schema.get(key) {
            trimmed[key] = trim(entries);
        }
    }
    for (name, property) in properties(schema) {
        trimmed["properties"][name] = trim(property);
    }
    trimmed
}

/// Go types that write their own JSON are described in place.
fn refer(name: &str) -> Value {
    match name.rsplit('.').next().unwrap() {
        "Quantity" => json!({"x-quantity": true}),
        "IntOrString" => json!({"x-kubernetes-int-or-string": true}),
        "Time" => json!({"type": "string", "format": "date-time"}),
        "MicroTime" => json!({"type": "string", "format": "date-time-micro"}),
        "FieldsV1" | "JSON" | "RawExtension" => {
            json!({"x-kubernetes-preserve-unknown-fields": true})
        }
        "JSONSchemaPropsOrArray" | "JSONSchemaPropsOrBool" | "JSONSchemaPropsOrStringArray" => {
            json!({"$ref": "apiextensions.v1.JSONSchemaProps", "x-or-any": true})
        }
        _ => json!({"$ref": name}),
    }
}

/// The definition that a property holds, and the JSON pointer to it through a list or a map.
pub fn held(property: &Value) -> Option<(&str, String)> {
    let through = |key, step| {
        let (name, pointer) = held(property.get(key)?)?;
        Some((name, format!("/{step}{pointer}")))
    };
    let own = property["$ref"].as_str().map(|name| (name, String::new()));
    own.or_else(|| through("items", "0")).or_else(|| through("additionalProperties", "key"))
}

/// Moves a definition, and all that it refers to, from `all` to `used`.
pub fn take(name: &str, all: &mut BTreeMap<String, Value>, used: &mut BTreeMap<String, Value>) {
    if let Some(definition) = all.remove(name) {
        for (name, _) in properties(&definition).filter_map(|(_, property)| held(property)) {
            take(name, all, used);
        }
        used.insert(name.to_owned(), definition);
    }
}
