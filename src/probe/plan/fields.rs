//! Edits at the paths that a check is about, and beside them.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::Value;

use super::{
    lists, objects,
    states::{States, empties},
};
use crate::{
    path::{Path, Pattern, Step},
    probe::{
        attempt::{Attempt, Way},
        cast::{Actor, entitled},
        collector::Collector,
        spot,
        subject::Subject,
    },
    rules::{Check, Claim, Demand, NEVER_OWNED, Region},
    schema::Carries,
};

/// The edits of one check.
struct Edits<'c, 'a, 'r> {
    collector: &'c mut Collector<'a, 'r>,
    subject: &'a Subject<'a, 'r>,
    /// The first is restricted by the check.
    actors: Vec<Actor>,
    /// How many of them try more than the plainest edits.
    restricted: usize,
    /// The values that the check names.
    constants: &'r [Value],
    /// What creates start from.
    bare: &'c Arc<Value>,
}

pub fn of<'r>(collector: &mut Collector<'_, 'r>, check: &'r Check, bare: &Arc<Value>) {
    let subject = collector.subject;
    let (region, constants, restricted) = match &check.demand {
        Demand::Own(Claim { region, placeholder, once, .. }) => {
            (Some(region), placeholder.as_slice(), 1 + usize::from(*once))
        }
        Demand::Values { region, allowed: values } | Demand::Reserved { region, values, .. } => {
            (Some(region), &values[..], 1)
        }
        _ => (None, &[][..], 1),
    };
    let actors = subject.cast.regulars(&entitled(check));
    let mut edits = Edits { collector, subject, actors, restricted, constants, bare };
    let except = region.map_or(&[][..], |region| &region.except);
    if let Demand::Exclusive(paths) = &check.demand {
        return edits.combine(paths);
    }
    for path in check.demand.paths() {
        let finder = subject.finder(&subject.base, except);
        let spots = finder.instances(path);
        for spot in spots.iter().filter(|spot| !spot.steps.is_empty()) {
            edits.at(spot, &subject.base);
        }
        if let Some((region, spot)) = region.zip(spots.first()) {
            edits.inside(region, spot);
        }
        if let Some(spot) = spots.first() {
            edits.lookalikes(path, spot);
        }
    }
    // What a path owns is closed, so it guards something even if each known field has its own path.
    if let Some(region) = region.filter(|_| !edits.collector.has_refused(check)) {
        for spot in subject.finder(&subject.base, except).instances(&region.path) {
            let parent = subject.having(&subject.base, &spot);
            let attempt = Attempt::on(
                format!("set a field that a later schema adds to {spot} of"),
                Way::LaterField,
                &parent,
            );
            edits.collector.offer_to(&edits.actors, &attempt.at(&spot));
        }
    }
}

/// Edits beside all that the rule names, which it must let through.
pub fn unowned(collector: &mut Collector) {
    let subject = collector.subject;
    let named = subject.fence.checks.iter().flat_map(|check| check.demand.paths());
    let except = named.chain(NEVER_OWNED.iter()).cloned().collect();
    let region = Region { path: Path::default(), except };
    let intruder = subject.cast.intruder(&[]);
    for spot in
        subject.finder(&subject.base, &region.except).around_exceptions(&region, &region.path)
    {
        if collector.wants_more()
            && let Some(states) = States::new(subject, &subject.base, &spot, &[])
        {
            plain_edits(&spot, &states).take(1).for_each(|edit| collector.offer(&intruder, &edit));
        }
    }
}

impl Edits<'_, '_, '_> {
    /// Everybody tries the plain edits, and the restricted the rest.
    fn at(&mut self, spot: &Path, object: &Arc<Value>) {
        let Some(states) = self.states(object, spot) else {
            return;
        };
        let subject = self.subject;
        for edit in plain_edits(spot, &states) {
            self.everywhere(&edit, self.actors.len());
        }
        for map in ["labels", "annotations"].map(|map| Path::of(["metadata", map])) {
            if let Some(edit) =
                plain_edits(spot, &states).next().filter(|_| map.overlap(spot).is_none())
            {
                let edit = edit.with_objects(|object| spot::remove(object, &map.steps));
                self.by_the_usual_way(&edit.adding(format!("while it has no {map}")), 2);
            }
        }
        let value = spot::get(&states.set, spot).cloned().unwrap_or_default();
        self.create(&subject.with(self.bare, spot, value), spot, format!("with {spot}"));
        self.create(&subject.without(self.bare, spot), spot, format!("without {spot}"));
        self.constants(spot, &states);

        let mut edits = vec![update(format!("replace {spot} of"), object, &states.set)];
        for empty in empties(spot::schema_at(subject.schema(), spot)) {
            let emptied = subject.with(&states.set, spot, empty.clone());
            edits.push(
                update(format!("empty {spot} of"), &states.set, &emptied)
                    .adding(format!("to {empty}")),
            );
            edits.push(
                update(format!("add {spot} to"), &states.absent, &emptied)
                    .adding(format!("as {empty}")),
            );
        }
        for parent in parents(spot) {
            let orphaned = subject.without(&states.set, &parent);
            for (object, words) in [(&states.set, "with"), (&states.absent, "without")] {
                edits.push(update(
                    format!("remove {parent}, {words} {spot}, from"),
                    object,
                    &orphaned,
                ));
                edits.push(update(format!("add {parent}, {words} {spot}, to"), &orphaned, object));
            }
            let created = Attempt::on("create", Way::Create, &subject.without(self.bare, &parent));
            edits.push(created.adding(format!("without {parent}")));
        }
        edits.extend(lists::edits(subject, spot, &states));
        for (object, words) in [(&states.set, "has"), (&states.absent, "lacks")] {
            edits.push(
                objects::annotated(subject, object).adding(format!("while it {words} {spot}")),
            );
        }
        for edit in edits {
            self.by_the_usual_way(&edit.at(spot), self.restricted);
        }
    }

    fn constants(&mut self, spot: &Path, states: &States) {
        let subject = self.subject;
        let is_secret = subject.fence.sensitive.iter().any(|path| path.overlap(spot).is_some());
        for (index, value) in self.constants.iter().enumerate() {
            if !self.collector.wants_more() {
                return;
            }
            let shown = match is_secret || value.is_object() || value.is_array() {
                true => format!("the rule's value {}", index + 1),
                false => value.to_string(),
            };
            let holding = subject.with(&states.set, spot, value.clone());
            let set = update(format!("set {spot} of"), &states.set, &holding)
                .adding(format!("to {shown}"));
            self.everywhere(&set.at(spot), self.actors.len());
            self.create(
                &subject.with(self.bare, spot, value.clone()),
                spot,
                format!("with {spot} as {shown}"),
            );
            let edits = [
                update(format!("change {spot} of"), &holding, &states.set)
                    .adding(format!("from {shown}")),
                update(format!("add {spot} to"), &states.absent, &holding)
                    .adding(format!("as {shown}")),
                update(format!("remove {spot} from"), &holding, &states.absent)
                    .adding(format!("while it is {shown}")),
                objects::annotated(subject, &holding).adding(format!("while {spot} is {shown}")),
            ];
            edits.into_iter().for_each(|edit| self.everywhere(&edit.at(spot), self.restricted));
        }
    }

    /// What a region owns around the more specific paths in it.
    fn inside(&mut self, region: &Region, spot: &Path) {
        let subject = self.subject;
        for inner in subject.finder(&subject.base, &region.except).around_exceptions(region, spot) {
            let Some(states) = self.states(&subject.base, &inner) else {
                continue;
            };
            for (index, edit) in plain_edits(&inner, &states).enumerate() {
                self.everywhere(&edit, if index == 0 { 2 } else { self.restricted });
            }
            let value = spot::get(&states.set, &inner).cloned().unwrap_or_default();
            let created =
                Attempt::on("create", Way::Create, &subject.with(self.bare, &inner, value));
            let mut edits = vec![created.adding(format!("with {inner}"))];
            if !matches!(inner.steps.last(), Some(Step::Key(_))) {
                edits.extend(lists::edits(subject, &inner, &states));
            }
            edits
                .into_iter()
                .for_each(|edit| self.by_the_usual_way(&edit.at(&inner), self.restricted));
        }
    }

    fn lookalikes(&mut self, path: &Path, spot: &Path) {
        let subject = self.subject;
        for (index, step) in path.steps.iter().enumerate() {
            let parent = spot::schema_at(subject.schema(), &spot::ancestor(spot, index));
            let is_field = parent.is_some_and(|parent| {
                step.name().is_some_and(|name| parent.properties().contains_key(name))
            });
            for name in spot::lookalikes(step.pattern()).into_iter().filter(|_| !is_field) {
                let mut alike = spot.clone();
                alike.steps[index] = spot::respelt(step, Pattern::exactly(&name));
                if let Some(States { absent, set, .. }) = self.states(&subject.base, &alike) {
                    self.by_the_usual_way(
                        &update(format!("add the lookalike {alike} to"), &absent, &set).at(&alike),
                        self.restricted,
                    );
                }
            }
        }
    }

    fn combine(&mut self, paths: &[Path]) {
        let subject = self.subject;
        let clear = |object: &Arc<Value>| {
            paths.iter().fold(Arc::clone(object), |object, path| subject.without(&object, path))
        };
        let (none, bare) = (clear(&subject.base), clear(self.bare));
        let spots = paths
            .iter()
            .flat_map(|path| subject.finder(&none, &[]).instances(path).into_iter().take(1));
        for (first, second) in
            spots.collect_vec().iter().tuple_combinations().flat_map(|(a, b)| [(a, b), (b, a)])
        {
            if !self.collector.wants_more() {
                return;
            }
            let [one, other] = [first, second].map(|spot| subject.having(&none, spot));
            let both = subject.having(&one, second);
            let edits = [
                update(format!("add {second} beside {first} in"), &one, &both),
                update(format!("add both {first} and {second} to"), &none, &both),
                update(format!("add only {second} to"), &none, &other),
                update(format!("replace {first} by {second} in"), &one, &other),
                update(format!("remove {second} from beside {first} in"), &both, &one),
                objects::annotated(subject, &both)
                    .adding(format!("while it has {first} and {second}")),
            ];
            edits.into_iter().for_each(|edit| self.everywhere(&edit.at(second), self.restricted));
            let created = subject.having(&bare, first);
            self.create(&created, first, format!("with {first}"));
            self.create(
                &subject.having(&created, second),
                first,
                format!("with {first} and {second}"),
            );
        }
    }

    fn states(&mut self, object: &Value, spot: &Path) -> Option<States> {
        let wanted = self.collector.wants_more();
        wanted.then(|| States::new(self.subject, object, spot, self.constants))?
    }

    fn create(&mut self, object: &Arc<Value>, spot: &Path, words: String) {
        let attempt = Attempt::on("create", Way::Create, object).adding(words).at(spot);
        self.collector.offer_to(&self.actors, &attempt);
    }

    /// By the first so many actors on the usual way to the spot, and by two on each other way.
    fn everywhere(&mut self, edit: &Attempt, actors: usize) {
        for (index, way) in ways(self.subject, &edit.spot).into_iter().enumerate() {
            let count = if index == 0 { actors } else { actors.min(2) };
            for actor in self.actors.iter().take(count) {
                self.collector.offer(actor, &edit.by(way));
            }
        }
    }

    fn by_the_usual_way(&mut self, edit: &Attempt, actors: usize) {
        let usual =
            ways(self.subject, &edit.spot).into_iter().next().filter(|_| edit.way != Way::Create);
        for actor in self.actors.iter().take(actors) {
            self.collector.offer(actor, &edit.by(usual.unwrap_or(edit.way)));
        }
    }
}

pub fn update(deed: String, old: &Arc<Value>, new: &Arc<Value>) -> Attempt {
    Attempt::new(deed, Way::Update(None), old, new)
}

fn plain_edits<'a>(
    spot: &'a Path,
    States { absent, set, changed }: &States,
) -> impl Iterator<Item = Attempt> + use<'a> {
    let change = changed.as_ref().map(|changed| update(format!("change {spot} of"), set, changed));
    let others = [
        update(format!("add {spot} to"), absent, set),
        update(format!("remove {spot} from"), set, absent),
    ];
    change.into_iter().chain(others).map(|edit| edit.at(spot))
}

/// The parent, and each list item on the way.
fn parents(spot: &Path) -> impl Iterator<Item = Path> {
    let lengths = (1..spot.steps.len()).filter(|length| {
        length + 1 == spot.steps.len() || matches!(spot.steps[length - 1], Step::Item { .. })
    });
    lengths
        .map(|length| spot::ancestor(spot, length))
        .filter(|parent| *parent != Path::of(["metadata"]))
}

/// Every request that can change the spot in an object that exists.
pub fn ways(subject: &Subject, spot: &Path) -> Vec<Way> {
    let (names, version) = (spot.field_names(), subject.version);
    let doors = version.doors.iter().filter(|door| door.writes.reaches(&names));
    let doors = doors.filter_map(|door| match door.carries {
        Carries::Parent => Some(Way::Update(door.subresource)),
        Carries::Scale { .. } => Some(Way::Scale),
        Carries::Binding => Some(Way::Bind { as_subresource: door.subresource.is_some() }),
        _ => None,
    });
    version.update.reaches(&names).then_some(Way::Update(None)).into_iter().chain(doors).collect()
}
