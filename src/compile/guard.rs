//! Each check said cheaply, for the match condition. All checks share one expression's budget there,
//! so it may suspect a request that is innocent, but never the reverse.

use super::{
    expression::{Expr, all},
    group::{Group, Member},
    offence::{Offence, Offences},
    outline::Outlines,
    parents::Parents,
    place::{Place, Precision},
    variables::Names,
    wildcard_keys::WildcardKeys,
};
use crate::rules::Check;

/// So many loops over 1,000 entries fit in the budget, with room to spare.
const MOST_LOOPS: usize = 16;

pub struct Guard<'r> {
    offences: Offences<'r>,
    parents: Parents<'r>,
    /// The tests of whole families that it holds already, which cost nothing more.
    shared: Vec<Expr>,
    loops: usize,
}

impl<'r> Guard<'r> {
    pub fn of(group: &Group<'r>) -> Self {
        let offences = Offences {
            target: group.target,
            door: group.door,
            from_nothing: false,
            excuses: &[],
            precision: Precision::Rough,
            names: Names::Inline,
        };
        Self { offences, parents: Parents::of(group), shared: Vec::new(), loops: 0 }
    }

    /// For each check of the rule, offences of which one holds whenever the check is broken.
    pub fn suspicions(&mut self, member: &Member<'r>) -> Vec<Vec<Offence>> {
        let outlines = Outlines::of(&member.checks, self.offences.target.schema());
        let keys = WildcardKeys::of(&member.checks, &self.offences.objects());
        let suspicions = member.checks.iter().map(|check| match self.offences.door {
            Some(_) => self.alone(check).0,
            None => self.narrowed(check, outlines.differ(check).or(keys.differ(check))),
        });
        suspicions.collect()
    }

    /// With the tests that it shares with other checks: of its parent, and `of_family`.
    fn narrowed(&mut self, check: &'r Check, of_family: Option<&Expr>) -> Vec<Offence> {
        let (mut suspected, has_loops) = match of_family {
            Some(_) => (self.coarse(check), false),
            None => self.alone(check),
        };
        // Comparing a parent whole takes the server less time than any loop over it.
        let parent = if has_loops { Parents::nearest(check) } else { self.parents.crowded(check) };
        let parent = parent.map(|steps| self.offences.objects().any_at(steps, &Place::differs));
        let of_family = of_family.filter(|test| self.may_share(test));
        for Offence { deed, .. } in &mut suspected {
            let tests = [parent.as_ref(), Some(&*deed), of_family];
            *deed = all(tests.into_iter().flatten().cloned());
        }
        suspected
    }

    /// As exact as the budget allows, and whether that takes a loop.
    fn alone(&mut self, check: &'r Check) -> (Vec<Offence>, bool) {
        let rough = self.offences.of(&check.demand);
        match rough.iter().map(|offence| offence.deed.loops()).sum() {
            loops if self.affords(loops) => (rough, loops > 0),
            _ => (self.coarse(check), false),
        }
    }

    fn coarse(&self, check: &'r Check) -> Vec<Offence> {
        Offences { precision: Precision::Coarse, ..self.offences }.of(&check.demand)
    }

    fn may_share(&mut self, test: &Expr) -> bool {
        if !self.shared.contains(test) && self.affords(test.loops()) {
            self.shared.push(test.clone());
        }
        self.shared.contains(test)
    }

    /// If so, they are taken from the budget.
    fn affords(&mut self, loops: usize) -> bool {
        let fits = self.loops + loops <= MOST_LOOPS;
        if fits {
            self.loops += loops;
        }
        fits
    }
}
