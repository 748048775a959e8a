//! Whom and what a rule is about.

use serde_json::Value;

use super::write::Write;
use crate::{
    path::Pattern,
    request::{Request, User},
    rules::{Condition, Fence, Label, Who},
};

pub fn includes(who: &Who, user: &User) -> bool {
    match who {
        Who::Anyone => true,
        Who::AnyOf(sets) => sets.iter().any(|set| includes(set, user)),
        Who::AllOf(sets) => sets.iter().all(|set| includes(set, user)),
        Who::Principal(principal) => {
            matches_any(&principal.users, &user.username)
                || user.groups.iter().any(|group| matches_any(&principal.groups, group))
        }
    }
}

/// The parts of `match` that hold through every door: the name and the namespace.
pub fn is_addressed(fence: &Fence, request: &Request, namespace: Option<&Value>) -> bool {
    let scope = &fence.scope;
    let object = request.object.as_ref().or(request.old_object.as_ref());
    let name = object.and_then(|object| object["metadata"]["name"].as_str());
    let inside = request.namespace.as_deref().filter(|_| request.resource.resource != "namespaces");
    (scope.names.is_empty() || matches_any(&scope.names, name.unwrap_or_default()))
        && (scope.namespaces.is_empty()
            || inside.is_some_and(|name| matches_any(&scope.namespaces, name)))
        && (scope.namespace_labels.is_empty()
            || inside
                .and(namespace)
                .is_some_and(|namespace| has_labels(namespace, &scope.namespace_labels)))
}

pub fn is_labelled(fence: &Fence, write: &Write) -> bool {
    write.objects().any(|object| has_labels(object, &fence.scope.labels))
}

pub fn is_on(fence: &Fence, object: &Value) -> bool {
    fence.when.iter().all(|condition| holds(condition, object))
        && !fence.unless.iter().any(|condition| holds(condition, object))
}

pub fn holds(condition: &Condition, object: &Value) -> bool {
    let found = condition.path.select(object);
    found.iter().any(|value| condition.values.contains(value))
        || (condition.or_absent && found.is_empty())
}

fn has_labels(object: &Value, wanted: &[Label]) -> bool {
    let labels = || object["metadata"]["labels"].as_object().into_iter().flatten();
    wanted.iter().all(|label| {
        labels()
            .any(|(key, value)| label.key.matches(key) && label.value.matches_value(Some(value)))
    })
}

fn matches_any(patterns: &[Pattern], name: &str) -> bool {
    patterns.iter().any(|pattern| pattern.matches(name))
}
