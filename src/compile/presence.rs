//! `required` and `exclusive`, which ask only whether a field is there.

use super::{
    expression::{Expr, all, any, literal},
    offence::Offences,
    place::{Place, Precision},
    spot::Spot,
    variables::Names,
};
use crate::path::{Path, Step};

impl<'a> Offences<'a> {
    /// Whether the new object lacks the path where the old one did not.
    pub fn goes_missing(&self, path: &'a Path) -> Expr {
        // Each thing that a wildcard stands for must have the rest of the path.
        let last_wildcard = path.steps.iter().rev().skip(1).rev().rposition(Step::is_wildcard);
        let (each, rest) = path.steps.split_at(last_wildcard.map_or(0, |index| index + 1));
        if self.precision != Precision::Exact && path.steps.iter().any(|step| step.name().is_none())
        {
            let root = Place { precision: Precision::Coarse, ..self.objects() };
            return any([!root.old.is_present(), root.any_at(&path.steps, &Place::differs)]);
        }
        let missing = self.objects().any_at(each, &|place| {
            let lacks = |spot: &Spot| all([spot.is_present(), lacks(&alone(place, spot), rest)]);
            all([lacks(&place.new), !lacks(&place.old)])
        });
        let excused = self.excuses.iter().filter(|excuse| {
            excuse.path.contains(path)
                && excuse.alters.iter().any(|altered| altered.overlap(path).is_some())
        });
        all([!any(excused.map(|excuse| excuse.when.clone())), missing])
    }

    /// Whether several of the paths are present, and one of them is new.
    pub fn come_together(&self, paths: &'a [Path]) -> Expr {
        let root = self.objects();
        let has = |spot: &Spot, path: &'a Path| has(&alone(&root, spot), &path.steps);
        let present = Expr::List(paths.iter().map(|path| has(&root.new, path)).collect());
        let several = literal(1).less_than(&present.filter("present", |present| present).size());
        all([
            several,
            any(paths.iter().map(|path| all([has(&root.new, path), !has(&root.old, path)]))),
        ])
    }
}

/// One side of a place, by itself.
fn alone<'a>(place: &Place<'a>, spot: &Spot) -> Place<'a> {
    Place { names: Names::Inline, ..place.with(Spot::Absent, spot.clone()) }
}

fn has<'a>(place: &Place<'a>, steps: &'a [Step]) -> Expr {
    place.any_at(steps, &|found| found.new.is_present())
}

/// Where a key is repeated, each of its items must have the rest of the path.
fn lacks<'a>(place: &Place<'a>, steps: &'a [Step]) -> Expr {
    let items = (1..steps.len()).filter(|length| matches!(steps[length - 1], Step::Item { .. }));
    let in_one_item =
        items.map(|length| place.any_at(&steps[..length], &|item| !has(item, &steps[length..])));
    any([!has(place, steps)].into_iter().chain(in_one_item))
}
