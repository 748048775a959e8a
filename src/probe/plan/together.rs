//! Edits that were tried before, in other company. One edit can open a match condition for another
//! or hide it from a loop, and so can what the object has besides.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::Value;

use crate::{
    meaning::includes,
    path::{Path, Step},
    probe::{
        attempt::{Attempt, Effect, Way},
        cast::Actor,
        collector::Collector,
        ledger::Page,
        spot,
        subject::Subject,
    },
    rules::{Check, Claim, Demand},
};

/// So that a request stays small, however many paths the rule has.
const MOST_EDITS: usize = 128;

/// All that somebody may do, by itself and around each thing that they may not.
pub fn crowds(collector: &mut Collector) {
    let (subject, ledger) = (collector.subject, collector.ledger.clone());
    let intruder = subject.cast.intruder(&[]);
    let Some(common) = ledger.pages().find(|page| page.actor.user == intruder.user) else {
        return;
    };
    let furnished = furnished(subject, common);
    for page in ledger.pages() {
        let own = page.allowed.keys().filter(|spot| !common.allowed.contains_key(*spot));
        let (own, is_common) = (own.collect_vec(), std::ptr::eq(page, common));
        if !collector.wants_more() || (own.is_empty() && !is_common) {
            continue;
        }
        let starts = [
            (Effect::Change, &subject.base),
            (Effect::Add, &furnished),
            (Effect::Remove, &subject.base),
        ];
        let crowds = starts.map(|(effect, start)| allowed(subject, start, [common, page], effect));
        crowds.iter().for_each(|crowd| collector.offer(&page.actor, crowd));
        for (check, edit) in &common.refused {
            if is_common || own.iter().any(|spot| makes_room(check, &page.actor, spot)) {
                let hidden =
                    Attempt { deed: edit.deed.clone(), ..grafted(subject, &crowds[0], [edit]) };
                collector.offer(&page.actor, &hidden.adding("among edits that are allowed"));
            }
        }
    }
}

pub fn every_offence(collector: &mut Collector) {
    let (subject, witnesses) = (collector.subject, collector.witnesses());
    let edits = witnesses.iter().map(|one| &one.attempt).filter(|one| one.way == Way::Update(None));
    let start = Attempt::on("make every refused edit at once in", Way::Update(None), &subject.base);
    collector.offer(&subject.cast.intruder(&[]), &grafted(subject, &start, edits));
}

/// Refused requests again, on an object that has nothing else: no spec, labels or annotations.
pub fn loners(collector: &mut Collector) {
    let (subject, skeleton) = (collector.subject, collector.subject.skeleton());
    let witnesses = collector.witnesses();
    for witness in witnesses.iter().filter(|one| one.attempt.way == Way::Delete) {
        let attempt =
            Attempt::on("delete", Way::Delete, &skeleton).adding("while it has nothing else");
        collector.offer(&witness.actor, &attempt);
    }
    let Some(page) = collector.ledger.pages().next().cloned() else {
        return;
    };
    for (_, Attempt { old, new, spot, .. }) in &page.refused {
        let mut holding = Value::clone(&skeleton);
        let value = spot::get(new, spot).or(spot::get(old, spot)).cloned().unwrap_or_default();
        // With no schema, nothing that one requires comes along.
        subject.context.inventor.put(&mut holding, None, &spot.steps, value);
        let attempt = Attempt::update(format!("add {spot} to"), &skeleton, &Arc::new(holding));
        collector.offer(&page.actor, &attempt.adding("while it has nothing else"));
    }
}

/// An edit at each spot that these pages allow, with this effect wherever it is allowed.
fn allowed(subject: &Subject, start: &Arc<Value>, pages: [&Page; 2], effect: Effect) -> Attempt {
    let spots = pages.into_iter().flat_map(|page| page.allowed.iter().take(MOST_EDITS / 2));
    let spots = spots.unique_by(|(spot, _)| *spot);
    let edits = spots.filter_map(|(_, edits)| edits.get(&effect).or(edits.values().next()));
    let deed = match effect {
        Effect::Change => "change many fields at once in",
        Effect::Add => "add many fields at once to",
        Effect::Remove => "remove many fields at once from",
    };
    // An edit of a whole map would undo those inside it.
    let edits = edits.sorted_by_key(|edit| edit.spot.steps.len());
    grafted(subject, &Attempt::on(deed, Way::Update(None), start), edits)
}

/// The base, with a value wherever this page's actor may not set one.
fn furnished(subject: &Subject, page: &Page) -> Arc<Value> {
    let edits = page.refused.iter().map(|(_, edit)| edit);
    let lacking = edits.filter(|edit| spot::get(&subject.base, &edit.spot).is_none());
    grafted(subject, &Attempt::on("", Way::Update(None), &subject.base), lacking).new
}

/// Whether the check holds this actor to all around the spot, and leaves the spot to another path.
fn makes_room(check: &Check, actor: &Actor, spot: &Path) -> bool {
    matches!(&check.demand, Demand::Own(Claim { region, owner, .. })
        if region.path.contains(spot) && !region.decides(spot) && !includes(owner, &actor.user))
}

/// `start`, with what each edit has at its spot before and after.
fn grafted<'e>(
    subject: &Subject,
    start: &Attempt,
    edits: impl IntoIterator<Item = &'e Attempt>,
) -> Attempt {
    let mut all = start.clone();
    for edit in edits.into_iter().take(MOST_EDITS).filter(|edit| !edit.spot.steps.is_empty()) {
        // An item that the spot is in comes along whole, if it is not there yet.
        let is_new_item = |at: &Path| {
            matches!(at.steps.last(), Some(Step::Item { .. }))
                && [&all.old, &all.new].iter().all(|object| spot::get(object, at).is_none())
        };
        let mut ancestors =
            (1..edit.spot.steps.len()).map(|length| spot::ancestor(&edit.spot, length));
        let spot = ancestors.find(is_new_item).unwrap_or_else(|| edit.spot.clone());
        for (from, to) in [(&edit.old, &mut all.old), (&edit.new, &mut all.new)] {
            match spot::get(from, &spot) {
                Some(value) => subject.put(Arc::make_mut(to), &spot, value.clone()),
                None => spot::remove(Arc::make_mut(to), &spot.steps),
            }
        }
    }
    all
}
