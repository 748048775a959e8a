//! Random requests for a pack. They owe nothing to the probes.

use fastrand::Rng;
use fieldfence::{
    fixture::{Action, ClientRequest, Fixture, Object, Patch, Verb},
    path::{Path, Step},
    rules::{Demand, Fence, RuleFile},
    schema::{Carries, Schema},
};
use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::random::objects::{edit, extend, kept, schema_at};

const CONTROL_PLANE: [&str; 5] = [
    "system:serviceaccount:kube-system:generic-garbage-collector",
    "system:serviceaccount:kube-system:namespace-controller",
    "system:serviceaccount:kube-system:deployment-controller",
    "system:kube-controller-manager",
    "system:apiserver",
];

/// One of the pack's own cases gives the object and one the user. The rest is chance.
pub fn request(rng: &mut Rng, file: &RuleFile, fixtures: &[Fixture]) -> Option<ClientRequest> {
    let cases =
        fixtures.iter().flat_map(|fixture| &fixture.cases).filter_map(|case| match &case.action {
            Action::Client(client) => Some(client),
            Action::Review(_) => None,
        });
    let cases = cases.collect_vec();
    let (start, asker) = (rng.choice(&cases)?.target()?, rng.choice(&cases)?);
    let (resource, version) = file.catalog.by_kind(start.api_version(), start.kind())?;
    let fences = file
        .fences()
        .map(|(_, fence)| fence)
        .filter(|fence| fence.target.name() == resource.name());
    let fence = rng.choice(fences.collect_vec())?;

    let (mut old, schema) = (Value::clone(&start.value), version.schema());
    (0..rng.u8(..4)).for_each(|_| disturb(rng, &mut old, fence, schema));
    let mut new = old.clone();
    (0..rng.choice([1, 1, 1, 2, 3])?).for_each(|_| disturb(rng, &mut new, fence, schema));
    let object = |value| Some(Object::new(value, start.place.clone()));
    let mut request = ClientRequest {
        user: rng
            .choice(CONTROL_PLANE)
            .filter(|_| rng.u8(..6) == 0)
            .map(str::to_owned)
            .or(asker.user.clone()),
        groups: asker.groups.clone(),
        operation: Verb::Update,
        old_object: object(old),
        object: object(new),
        ..ClientRequest::default()
    };
    match (rng.u8(..10), rng.choice(&version.doors)) {
        (0 | 1, _) => (request.operation, request.old_object) = (Verb::Create, None),
        (2, _) => (request.operation, request.object) = (Verb::Delete, None),
        (3 | 4, Some(door)) => {
            request.subresource = door.subresource.map(str::to_owned);
            if matches!(door.carries, Carries::Scale { .. }) {
                let (value, place) =
                    (json!({"spec": {"replicas": rng.u8(..3)}}), start.place.clone());
                (request.object, request.patch) =
                    (None, Some(Patch { value, patch_type: None, place }));
            }
        }
        _ => {}
    }
    Some(request)
}

fn disturb(rng: &mut Rng, object: &mut Value, fence: &Fence, schema: &Schema) {
    let demand = &fence.checks[rng.usize(..fence.checks.len())].demand;
    let mut path = rng.choice(demand.paths()).cloned().unwrap_or_default();
    let constant = match demand {
        Demand::Own(claim) => claim.placeholder.as_ref(),
        Demand::Values { allowed: values, .. } | Demand::Reserved { values, .. } => {
            rng.choice(values)
        }
        _ => None,
    };
    let mut constant = constant.filter(|_| rng.bool());
    match rng.u8(..10) {
        0 => (path, constant) = (kept(rng), None),
        1 if rng.u8(..4) == 0 => {
            object["metadata"]["deletionTimestamp"] = json!("2025-01-01T00:00:00Z")
        }
        1..5 => {
            path.steps.truncate(rng.usize(..=path.steps.len()));
            let beside =
                schema_at(schema, &path).and_then(|parent| rng.choice(parent.properties().keys()));
            path.steps.extend(beside.map(|name| Step::field(name)));
            constant = None;
        }
        _ => {}
    }
    if path.steps.is_empty()
        || path == Path::of(["metadata"])
        || (constant.is_none() && rng.u8(..4) == 0)
    {
        path = extend(rng, schema, path);
    }
    let identity = json!({"metadata": {"name": object["metadata"]["name"], "namespace": object["metadata"]["namespace"]}});
    edit(rng, object, Some(schema), &path.steps);
    if let Some(constant) = constant {
        path.visit_mut(object, &mut |value| value.clone_from(constant));
    }
    json_patch::merge(object, &identity);
}
