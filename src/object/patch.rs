//! Applies the three kinds of patch that a client can send.

use json_patch::PatchOperation;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Checked, decode,
    json::{entries, items},
    strategic,
};
use crate::{
    schema::{Problem, Schema, Step},
    yaml::{MAX_DEPTH, describe},
};

/// What a JSON patch may add, copy and move in all: several times the largest request that a server takes.
const MOST_BYTES: usize = 16 << 20;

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
    let mut budget = MOST_BYTES;
    for (index, operation) in operations.iter().enumerate() {
        let in_path = |message| vec![Problem::new(message).under("path").under(index)];
        charge(operation, object, &mut budget).map_err(in_path)?;
        json_patch::patch_unsafe(object, std::slice::from_ref(operation)).map_err(|error| {
            in_path(format!(
                "the patch fails at `{}`: {}",
                error.path, error.kind
            ))
        })?;
    }
    decode(&mut object.clone(), schema).map_err(|problems| {
        let blamed = problems.into_iter();
        blamed.map(|problem| blame(problem, &operations)).collect()
    })
}

/// Refuses a patch that would make the object grow without bound, as repeated copies can.
fn charge(operation: &PatchOperation, object: &Value, budget: &mut usize) -> Result<(), String> {
    let placed = match operation {
        PatchOperation::Add(add) => Some(&add.value),
        PatchOperation::Replace(replace) => Some(&replace.value),
        PatchOperation::Copy(copy) => object.pointer(copy.from.as_str()),
        PatchOperation::Move(moved) => object.pointer(moved.from.as_str()),
        PatchOperation::Remove(_) | PatchOperation::Test(_) => None,
    };
    let mut pending = Vec::from_iter(placed.map(|value| (value, operation.path().count())));
    while let Some((value, depth)) = pending.pop() {
        let weight = size_of::<Value>()
            + value.as_str().map_or(0, str::len)
            + entries(value).map(|(key, _)| key.len()).sum::<usize>();
        *budget = budget.checked_sub(weight).ok_or_else(|| {
            format!(
                "the patch places more than {} MiB of values",
                MOST_BYTES >> 20
            )
        })?;
        if depth > MAX_DEPTH {
            return Err(format!(
                "the patch nests values more than {MAX_DEPTH} levels deep"
            ));
        }
        let below = items(value)
            .iter()
            .chain(entries(value).map(|(_, value)| value));
        pending.extend(below.map(|value| (value, depth + 1)));
    }
    Ok(())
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
