//! Applies the three kinds of patch that a client can send.

use json_patch::PatchOperation;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Checked, decode, strategic};
use crate::{
    schema::{Problem, Schema, Step},
    yaml::describe,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PatchType {
    Json,
    Merge,
    Strategic,
}

/// The object that results from a patch, not yet defaulted. The paths of problems are in the patch.
pub fn patch(old: &Value, patch: &Value, kind: PatchType, schema: &Schema) -> Checked<Value> {
    let refuse = |expected: &str| {
        let message = format!("expected {expected}, found {}", describe(patch));
        Err(vec![Problem::new(message)])
    };
    let mut object = old.clone();
    match (kind, patch) {
        (PatchType::Json, Value::Array(operations)) => apply(&mut object, operations, schema)?,
        (PatchType::Json, _) => return refuse("a list of operations"),
        (PatchType::Merge, Value::Object(_)) => {
            decode(&mut patch.clone(), schema)?;
            json_patch::merge(&mut object, patch);
        }
        (PatchType::Strategic, Value::Object(_)) if !schema.is_builtin() => {
            let problem = Problem::new("a custom resource takes no strategic merge patch");
            return Err(vec![problem.help("use a merge patch or a JSON patch")]);
        }
        (PatchType::Strategic, Value::Object(map)) => {
            decode(&mut strategic::without_directives(patch), schema)?;
            strategic::merge(&mut object, map, Some(schema)).map_err(|problem| vec![problem])?;
        }
        _ => return refuse("a map"),
    }
    Ok(object)
}

fn apply(object: &mut Value, sources: &[Value], schema: &Schema) -> Checked {
    let operations = sources.iter().enumerate().map(|(index, source)| {
        PatchOperation::deserialize(source).map_err(|error| {
            vec![Problem::new(format!("not a JSON patch operation: {error}")).under(index)]
        })
    });
    let operations: Vec<_> = operations.collect::<Checked<_>>()?;
    json_patch::patch_unsafe(object, &operations).map_err(|error| {
        let message = format!("the patch fails at `{}`: {}", error.path, error.kind);
        vec![Problem::new(message).under("path").under(error.operation)]
    })?;
    decode(&mut object.clone(), schema).map_err(|problems| {
        let blamed = problems.into_iter();
        blamed.map(|problem| blame(problem, &operations)).collect()
    })
}

/// Moves a problem in the patched object to the last operation that wrote there.
fn blame(mut problem: Problem, operations: &[PatchOperation]) -> Problem {
    let wrote_there = |operation: &PatchOperation| {
        let tokens = operation.path().tokens();
        operation.path().count() <= problem.path.len()
            && tokens.zip(&problem.path).all(|(token, step)| match step {
                Step::Key(key) => token.decoded() == *key,
                Step::Index(index) => token.is_next() || token.decoded() == index.to_string(),
            })
    };
    let Some(index) = operations.iter().rposition(wrote_there) else {
        problem.message = format!("{} at `{}`", problem.message, problem.location());
        return Problem {
            path: Vec::new(),
            in_key: false,
            ..problem
        };
    };
    problem.path.drain(..operations[index].path().count());
    if problem.path.is_empty() && problem.in_key {
        Problem {
            in_key: false,
            ..problem
        }
        .under("path")
        .under(index)
    } else {
        problem.under("value").under(index)
    }
}
