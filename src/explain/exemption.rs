//! The control plane's exemptions that make a difference to a rule.

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

use super::wording;
use crate::{
    path::{Path, Pattern, Step},
    request::Operation,
    rules::{Check, Demand, Fence, Right, SideDoor, Who},
};

#[derive(Debug, Serialize)]
pub struct Exempt {
    pub who: String,
    /// What they may do all the same: `delete the object`.
    pub may: String,
}

pub fn all(fence: &Fence, checks: &[&Check]) -> Vec<Exempt> {
    let mut rights = IndexMap::<_, Vec<_>>::new();
    for exemption in &fence.target.exemptions {
        if let Some(right) = right(&exemption.right, fence, checks) {
            rights.entry(who(&exemption.who)).or_default().push(right);
        }
    }
    if limits_delete(checks) {
        let finish = "finish deleting an object that has a deletionTimestamp";
        rights.insert("anyone".to_owned(), vec![finish.to_owned()]);
    }
    let exempt = rights.into_iter().map(|(who, rights)| Exempt { who, may: rights.join("; ") });
    exempt.collect()
}

/// `None` if no check would stand in its way.
fn right(right: &Right, fence: &Fence, checks: &[&Check]) -> Option<String> {
    let guards = |path: &Path| checks.iter().any(|check| check.demand.guards(path));
    match right {
        Right::Delete => limits_delete(checks).then(|| "delete the object".to_owned()),
        Right::Bind => (fence.target.written_through(SideDoor::Binding)?.iter())
            .any(guards)
            .then(|| "bind a Pod to a node".to_owned()),
        Right::Release { list, finalizer } => {
            let member = Step::Member(Pattern::exactly(finalizer));
            guards(&list.then(member)).then(|| format!("remove the finalizer {finalizer}"))
        }
        Right::Disown => guards(&Path::of(["metadata", "ownerReferences"]))
            .then(|| "remove or edit owner references".to_owned()),
        Right::Write(path) => guards(path).then(|| format!("write {path}")),
        Right::Provide { resource, name } => {
            let names = &fence.scope.names;
            let is_named = names.is_empty() || names.iter().any(|one| one.matches(name));
            (is_named && !checks.is_empty()).then(|| format!("create and update {resource}/{name}"))
        }
    }
}

fn limits_delete(checks: &[&Check]) -> bool {
    checks.iter().any(|check| match &check.demand {
        Demand::Delete(_) => true,
        Demand::Raw(raw) => raw.operations.contains(&Operation::Delete),
        _ => false,
    })
}

/// The controllers by their own names, then the file's `controlPlane` principals by theirs.
fn who(who: &Who) -> String {
    let principals = who.principals();
    let (own, further) = principals.split_at(principals.len().min(1));
    let users = own.iter().flat_map(|own| &own.users).map(|user| {
        let user = user.to_string();
        wording::account(&user).unwrap_or(user)
    });
    (users.chain(further.iter().map(|one| one.name.clone()))).join(", ")
}
