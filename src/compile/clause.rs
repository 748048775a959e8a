//! Each check of a group, said twice: exactly, and cheaply for the match condition.

use itertools::izip;

use super::{
    exemption::excuses,
    expression::{Expr, TRUE, all, any},
    group::Group,
    guard::Guard,
    offence::{Offence, Offences},
    operations::Operations,
    place::Precision,
    scope::RuleScope,
    variables::{Names, Variables},
};
use crate::{
    request::Operation,
    rules::{Check, Fence, Rule},
};

pub struct Clause<'r> {
    pub rule: &'r Rule,
    pub fence: &'r Fence,
    pub check: &'r Check,
    /// Whether the request breaks the check. For raw CEL, whether that is to be asked.
    pub is_broken: Expr,
    /// True whenever `is_broken` is. It reads no variable.
    pub is_suspect: Expr,
}

/// The clauses, and the operations in which any of them can be broken.
pub fn clauses<'r>(group: &Group<'r>, variables: &Variables) -> (Vec<Clause<'r>>, Operations) {
    let (names, door) = (Names::Variables(variables), group.door);
    let excuses = if door.is_none() { excuses(group.target, names) } else { Vec::new() };
    let exactly = Offences {
        target: group.target,
        door,
        from_nothing: false,
        excuses: &excuses,
        precision: Precision::Exact,
        names,
    };
    let offences: Vec<_> = group.checks().map(|check| exactly.of(&check.demand)).collect();
    let operations = Operations(
        offences.iter().flatten().flat_map(|offence| offence.operations.iter().copied()).collect(),
    );

    let (mut offences, mut guard, mut clauses) =
        (offences.into_iter(), Guard::of(group), Vec::new());
    for member in &group.members {
        let (rule, fence) = (member.rule, member.fence);
        let [scope, inline_scope] = [names, Names::Inline]
            .map(|names| RuleScope::new(rule, fence, door, &operations, names));
        for (&check, mut offences, mut suspicions) in
            izip!(&member.checks, &mut offences, guard.suspicions(member))
        {
            if offences.is_empty() {
                continue;
            }
            if door.is_none() && fence.holds_in_full_at_switch(check) {
                let in_full = Offences { from_nothing: true, ..exactly }.of(&check.demand);
                offences.push(at_switch(&scope, any(in_full.into_iter().map(|one| one.deed))));
                suspicions.push(at_switch(&inline_scope, TRUE));
            }
            let is_broken = condition(check, &scope, offences, &operations);
            let is_suspect = condition(check, &inline_scope, suspicions, &operations);
            clauses.push(Clause { rule, fence, check, is_broken, is_suspect });
        }
    }
    (clauses, operations)
}

/// An update that switches the rule on, for an object of which `is_violation` holds.
fn at_switch(scope: &RuleScope, is_violation: Expr) -> Offence {
    let deed = all([scope.comes_on.clone(), is_violation]);
    Offence { by: TRUE, operations: vec![Operation::Update], deed }
}

fn condition(
    check: &Check,
    scope: &RuleScope,
    offences: Vec<Offence>,
    operations: &Operations,
) -> Expr {
    let is_on = if check.holds_when_off { TRUE } else { scope.is_on.clone() };
    let offences = offences
        .into_iter()
        .map(|offence| all([offence.by, operations.is_among(&offence.operations), offence.deed]));
    all([scope.covers.clone(), is_on, any(offences).factored()])
}
