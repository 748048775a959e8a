//! Turns attempts into probes.

use std::hash::BuildHasher;

use foldhash::{HashSet, quality::FixedState};
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::{
    Probe,
    attempt::{Attempt, Way},
    cast::Actor,
    invent::Before,
    spot,
    subject::Subject,
};
use crate::{
    admission::derive,
    cel::KubernetesVersion,
    fixture::{Action, Case, Review},
    meaning::judge_among,
    request::{Operation, Request, Verdict},
    rules::{Check, Demand, SideDoor},
};

/// The probes of one subject.
pub struct Collector<'a, 'r> {
    pub subject: &'a Subject<'a, 'r>,
    probes: IndexMap<u64, Probe<'r>>,
    witnesses: IndexMap<(*const Check, Operation, Option<SideDoor>), Witness<'r>>,
    /// The checks that have yet to refuse anything, by the side door that reaches them.
    pending: HashSet<(*const Check, Option<SideDoor>)>,
    /// The check that the current section is about, if it is about one.
    focus: Option<&'r Check>,
    /// How many probes a section may have, and how many the current one has left.
    share: usize,
    left: usize,
    is_thinned: bool,
}

/// An attempt that a check refuses: the starting point for asking what else matters.
#[derive(Clone)]
pub struct Witness<'r> {
    pub check: &'r Check,
    pub actor: Actor,
    pub attempt: Attempt,
    /// Whether it is unrealistic, and how many checks it breaks. The least is the best.
    flaws: (bool, usize),
}

impl<'a, 'r> Collector<'a, 'r> {
    pub fn new(subject: &'a Subject<'a, 'r>, share: usize) -> Self {
        let pending = subject.fence.checks_by_door().filter(|(check, _)| {
            !matches!(check.demand, Demand::Raw(_))
                && subject.context.file.restricts(subject.rule, check)
        });
        Self {
            subject,
            probes: IndexMap::new(),
            witnesses: IndexMap::new(),
            pending: pending.map(|(check, door)| (std::ptr::from_ref(check), door)).collect(),
            focus: None,
            share,
            left: share,
            is_thinned: false,
        }
    }

    /// Starts a section of the plan, with a new share of the budget.
    pub fn begin(&mut self, focus: Option<&'r Check>) {
        (self.focus, self.left) = (focus, self.share);
    }

    /// False once nothing more that this section offers would be kept.
    pub fn wants_more(&mut self) -> bool {
        self.is_thinned |= self.left == 0;
        let doors = [None].into_iter().chain(SideDoor::ALL.map(Some));
        self.left > 0
            || match self.focus {
                Some(check) => doors.into_iter().any(|door| self.pending.contains(&(check, door))),
                None => !self.pending.is_empty(),
            }
    }

    pub fn has_refused(&self, check: &Check) -> bool {
        !self.pending.contains(&(check, None))
    }

    pub fn witnesses(&self) -> Vec<Witness<'r>> {
        self.witnesses.values().cloned().collect()
    }

    pub fn offer_to(&mut self, actors: &[Actor], attempt: &Attempt) {
        actors.iter().for_each(|actor| self.offer(actor, attempt));
    }

    /// Drops an attempt that no client could make, or that only a server could judge.
    pub fn offer(&mut self, actor: &Actor, attempt: &Attempt) {
        if !self.wants_more() {
            return;
        }
        let Some((action, request)) = self.send(actor, attempt) else {
            return;
        };
        let (subject, door) = (self.subject, SideDoor::of(&request));
        let (context, namespace) = (subject.context, subject.namespace(attempt));
        let fingerprint = FixedState::default().hash_one((
            (attempt.way, &request.resource, &request.user, &namespace),
            (&request.old_object, &request.object),
        ));
        if !self.probes.contains_key(&fingerprint) {
            if self.left == 0 {
                let own = [(subject.rule, subject.fence)];
                let broken = judge_among(context.file, own, &request, namespace.as_deref()).broken;
                if !broken.iter().any(|one| self.pending.contains(&(one.check, door))) {
                    return;
                }
            }
            let fences = context.fences_on(subject.resource);
            let judgement = judge_among(context.file, fences, &request, namespace.as_deref());
            let verdicts = judgement.broken.iter().map(|one| one.rule.mode.verdict());
            let expect = verdicts.max().unwrap_or(Verdict::Allow);
            let name = attempt.sentence(actor, expect);
            let probe = Probe {
                case: Case {
                    name,
                    id: None,
                    action,
                    expect,
                    message: None,
                    place: context.place.clone(),
                },
                is_decided: judgement.verdict().is_some(),
                is_realistic: self.is_realistic(attempt, &request),
                broken: judgement.broken,
                request,
                namespace,
            };
            self.probes.insert(fingerprint, probe);
            self.left = self.left.saturating_sub(1);
        }
        self.note_refusals(fingerprint, actor, attempt);
    }

    /// Each probe with what tells it from the others, and whether the budget cut any.
    pub fn finish(self) -> (Vec<(u64, Probe<'r>)>, bool) {
        (self.probes.into_iter().collect(), self.is_thinned)
    }

    fn send(&self, actor: &Actor, attempt: &Attempt) -> Option<(Action, Request)> {
        let context = self.subject.context;
        let client = self.subject.in_served_version(attempt).request(actor, &context.place)?;
        let mut request =
            derive(&client, &context.file.catalog, KubernetesVersion::default()).ok()?;
        if attempt.way != Way::LaterField {
            return Some((Action::Client(Box::new(client)), request));
        }
        attempt.spot.visit_mut(request.object.as_mut()?, &mut |parent| {
            if let Value::Object(parent) = parent {
                parent.insert("laterField".into(), json!(true));
            }
        });
        let review = Review {
            request: request.clone(),
            uid: None,
            request_kind: None,
            request_resource: None,
            request_subresource: None,
            place: context.place.clone(),
        };
        Some((Action::Review(Box::new(review)), request))
    }

    fn is_realistic(&self, attempt: &Attempt, request: &Request) -> bool {
        let subject = self.subject;
        let schema =
            subject.resource.version(&request.resource.version).unwrap_or(subject.version).schema();
        let is_valid = |object: &Value, before| {
            subject.context.inventor.validity.faults(object, before, schema) == 0
        };
        let known = Before::Valid(Some(&subject.seen));
        match (attempt.way, &request.old_object, &request.object) {
            (Way::LaterField, ..) => false,
            (Way::Create, _, Some(new)) => is_valid(new, known),
            (Way::Update(_), Some(old), Some(new)) => {
                is_valid(old, known) && is_valid(new, Before::Stored(Some(old)))
            }
            // The server cannot patch a count that a custom resource lacks.
            (Way::Scale, ..)
                if subject.resource.is_custom()
                    && spot::get(&attempt.old, &attempt.spot).is_none() =>
            {
                false
            }
            // The request does not hold the object.
            _ => subject.faults(&attempt.old) == 0,
        }
    }

    fn note_refusals(&mut self, fingerprint: u64, actor: &Actor, attempt: &Attempt) {
        let Some(probe) = self.probes.get(&fingerprint) else {
            return;
        };
        let (door, flaws) =
            (SideDoor::of(&probe.request), (!probe.is_realistic, probe.broken.len()));
        let own = probe.broken.iter().filter(|one| std::ptr::eq(one.fence, self.subject.fence));
        for check in own.map(|one| one.check) {
            self.pending.remove(&(std::ptr::from_ref(check), door));
            let key = (std::ptr::from_ref(check), probe.request.operation, door);
            if self.witnesses.get(&key).is_none_or(|known| flaws < known.flaws) {
                let (actor, attempt) = (actor.clone(), attempt.clone());
                self.witnesses.insert(key, Witness { check, actor, attempt, flaws });
            }
        }
    }
}
