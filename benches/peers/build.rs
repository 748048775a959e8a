//! `build`, probes included: of the packs, and of ever more rules.

use std::{fs, path::Path};

use itertools::Itertools;
use serde_json::{Value, json};

use crate::Outcome;
use crate::measure::Job;
use crate::table::Table;

const RESOURCES: [&str; 5] =
    ["configmaps", "secrets", "services", "deployments.apps", "namespaces"];

/// Makes the rule of that number.
type Rule = fn(usize) -> Value;

pub fn run(folder: &Path, table: &mut Table) -> Outcome {
    let (repository, output) = (Path::new(env!("CARGO_MANIFEST_DIR")), folder.join("packs"));
    let usage = Job::fieldfence(&["build", "--output", &output.to_string_lossy()], repository)
        .measure(5)?;
    table.usage("build, the five packs", usage, None);

    let shapes: [(_, Rule); 2] =
        [("a key each of all ConfigMaps", by_key), ("an object each, of five kinds", by_name)];
    for ((what, rule), count) in shapes.into_iter().cartesian_product([100, 300, 1000]) {
        let file = json!({
            "apiVersion": "fieldfence/v1",
            "name": "many",
            "principals": {"operator": {"users": ["operator"]}},
            "rules": Value::from_iter((0..count).map(rule)),
        });
        fs::write(folder.join("rules.json"), file.to_string())?;
        let usage = Job::fieldfence(&["build", "rules.json"], folder).measure(1)?;
        table.usage(&format!("build, {count} rules on {what}"), usage, None);
    }
    Ok(())
}

fn by_key(number: usize) -> Value {
    json!({
        "name": format!("rule-{number}"),
        "resource": "configmaps",
        "fields": {format!("data.key{number}"): "operator"},
    })
}

fn by_name(number: usize) -> Value {
    json!({
        "name": format!("rule-{number}"),
        "resource": RESOURCES[number % RESOURCES.len()],
        "match": {"names": [format!("object-{number}")]},
        "delete": "operator",
        "fields": {"metadata.labels.tier": "operator"},
    })
}
