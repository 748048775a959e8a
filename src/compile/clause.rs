//! Each check of a group, said twice: exactly, and cheaply for the match condition.

use super::{
    exemption::excuses,
    expression::{Expr, TRUE, all, any},
    group::Group,
    offence::{Offence, Offences},
    operations::Operations,
    parents::Parents,
    place::Precision,
    scope::RuleScope,
    variables::{Names, Variables},
};
use crate::rules::{Check, Fence, Rule};

/// So many loops over 1,000 entries fit in the match condition's budget, with room to spare.
const MOST_LOOPS_IN_GUARD: usize = 12;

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
        excuses: &excuses,
        precision: Precision::Exact,
        names,
    };
    let offences: Vec<_> = group.checks().map(|check| exactly.of(&check.demand)).collect();
    let operations = Operations(
        offences.iter().flatten().flat_map(|offence| offence.operations.iter().copied()).collect(),
    );

    let parents = Parents::of(group);
    let (mut offences, mut loops, mut clauses) = (offences.into_iter(), 0, Vec::new());
    for member in &group.members {
        let (rule, fence) = (member.rule, member.fence);
        let [scope, inline_scope] = [names, Names::Inline]
            .map(|names| RuleScope::new(rule, fence, door, &operations, names));
        for (check, offences) in member
            .checks
            .iter()
            .copied()
            .zip(&mut offences)
            .filter(|(_, offences)| !offences.is_empty())
        {
            let suspicions = |precision| {
                Offences { excuses: &[], precision, names: Names::Inline, ..exactly }
                    .of(&check.demand)
            };
            let mut suspected = suspicions(Precision::Rough);
            loops += suspected.iter().map(|offence| offence.deed.loops()).sum::<usize>();
            if loops > MOST_LOOPS_IN_GUARD {
                suspected = suspicions(Precision::Coarse);
            }
            if let Some(parent) = parents.crowded(check).filter(|_| door.is_none()) {
                for offence in &mut suspected {
                    offence.deed = all([exactly.differs_at(parent), offence.deed.clone()]);
                }
            }
            let is_broken = condition(check, &scope, offences, &operations);
            clauses.push(Clause {
                rule,
                fence,
                check,
                is_broken,
                is_suspect: condition(check, &inline_scope, suspected, &operations),
            });
        }
    }
    (clauses, operations)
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
