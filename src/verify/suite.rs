//! The cases of one run, each replayed, on their way to a server and back.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::{Itertools, izip};

use super::compare::compare;
use super::live::{self, LiveAnswer};
use super::throwaway::{self, Scene};
use super::{Answer, Progress};
use crate::admission::{Policies, World};
use crate::cluster::{Binaries, Client};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::fixture::{Action, Case, Fixture, Object};
use crate::replay::{Batch, CaseResult, Outcome, Replay, Stream};
use crate::request::Verdict;

/// One set of policies, and the cases for it.
pub struct Suite {
    /// The policies, and whatever is among them.
    objects: Vec<Object>,
    replay: Replay,
    groups: Vec<Group>,
}

/// Cases that share their given objects.
struct Group {
    given: Vec<Object>,
    world: World,
    cases: Vec<Case>,
    replayed: Vec<CaseResult>,
}

impl Suite {
    /// Replays every case, so that bad input is found before a server is troubled.
    pub fn new(
        objects: Vec<Object>,
        replay: Replay,
        fixtures: Vec<Fixture>,
    ) -> Result<Self, Diagnostics> {
        let mut problems = Diagnostics::default();
        let mut stream = Stream::new(&replay);
        let mut created = Created::default();
        let mut groups = Vec::new();
        for fixture in fixtures {
            let (given, is_plain) = (fixture.given.clone(), fixture.is_plain);
            for Batch { cases, world } in stream.batches(&replay, fixture) {
                let Some(world) = problems.keep(world) else {
                    continue;
                };
                let replayed = replay.cases(&cases, &world);
                problems.keep::<()>(Err(replayed.problems));
                let given = if is_plain { created.namespaces_of(&cases) } else { given.clone() };
                groups.push(Group { given, world, cases, replayed: replayed.results });
            }
        }
        problems.or(Self { objects, replay, groups })
    }

    pub fn cases(&self) -> usize {
        self.groups.iter().map(|group| group.cases.len()).sum()
    }

    /// The results of these suites, in order, from servers that are gone by the time this returns.
    pub fn on_throwaway(
        suites: &[Self],
        binaries: &Binaries,
        progress: &dyn Progress,
    ) -> Result<Vec<CaseResult>, Diagnostics> {
        let groups =
            || suites.iter().flat_map(|suite| suite.groups.iter().map(move |group| (suite, group)));
        let scenes = groups().map(|(suite, group)| suite.scene(group)).collect_vec();
        let answers = throwaway::run(binaries, &scenes, progress)?;
        let results = groups().zip(&answers).flat_map(|((suite, group), answers)| {
            izip!(&group.cases, &group.replayed, answers).map(|(case, replayed, answer)| {
                compare(case, replayed.clone(), answer, &suite.replay, &group.world)
            })
        });
        Ok(results.collect())
    }

    /// The results from a cluster that is in use. Its policies may not be the suite's, so only what
    /// a case expects counts.
    pub fn on_live(
        &self,
        client: &Client,
        progress: &dyn Progress,
    ) -> Result<Vec<CaseResult>, Diagnostic> {
        let mut results = Vec::new();
        for group in &self.groups {
            let given = live::as_stored(client, &self.scene(group).given)?;
            let stored_world =
                World::new(group.world.catalog().clone(), group.world.version()).with(&given);
            let stored_world = stored_world.as_ref().unwrap_or(&group.world);
            for (case, replayed, live) in
                izip!(&group.cases, &group.replayed, live::run(client, &group.cases, progress)?)
            {
                results.push(self.live_result(case, replayed, live, stored_world));
            }
        }
        Ok(results)
    }

    fn live_result(
        &self,
        case: &Case,
        replayed: &CaseResult,
        live: LiveAnswer,
        world: &World,
    ) -> CaseResult {
        let stored_case = with_old_object(case, live.stored);
        let on_stored = self.replay.case(&stored_case, world, None);
        let is_another_case = replayed.passed
            && on_stored
                .as_ref()
                .is_ok_and(|result| !result.passed && result.outcome != Outcome::Unsupported);
        let answer = match live.answer {
            Answer::Judged(_) if is_another_case => Answer::Skipped(
                "the cluster's objects differ from the fixture's where it matters, and changing them would be a write".into(),
            ),
            Answer::Judged(judgement) if (case.expect, judgement.verdict()) == (Verdict::Audit, Verdict::Allow) => {
                Answer::Skipped("it was admitted, and an audit shows only in the cluster's audit log".into())
            }
            answer => answer,
        };
        let replayed = on_stored.unwrap_or_else(|_| replayed.clone());
        let mut result = compare(&stored_case, replayed, &answer, &self.replay, world);
        if answer.meets(case) {
            (result.passed, result.details) = (true, None);
        }
        result.replay.take_if(|_| self.replay.policies.is_empty());
        result
    }

    fn scene<'a>(&'a self, group: &'a Group) -> Scene<'a> {
        let others = self.objects.iter().chain(&group.given);
        let resources = group.world.catalog().resources();
        Scene {
            policies: self.objects.iter().filter(|object| Policies::takes(object)).collect(),
            crds: resources.filter_map(|resource| resource.crd.as_ref()).collect(),
            given: others.filter(|object| !Policies::takes(object) && !object.is_crd()).collect(),
            cases: &group.cases,
        }
    }
}

/// The Namespaces among plain manifests, by name. As in replay, each exists for the manifests after it.
#[derive(Default)]
struct Created(HashMap<String, Object>);

impl Created {
    /// Those that these manifests are in.
    fn namespaces_of(&mut self, manifests: &[Case]) -> Vec<Object> {
        let objects = manifests.iter().filter_map(|case| match &case.action {
            Action::Client(request) => request.object.as_ref(),
            Action::Review(_) => None,
        });
        let used = objects.clone().map(|object| object.namespace().unwrap_or("default")).unique();
        let existing = used.filter_map(|name| self.0.get(name).cloned()).collect();
        let namespaces =
            objects.filter(|object| (object.api_version(), object.kind()) == ("v1", "Namespace"));
        self.0.extend(
            namespaces.filter_map(|object| Some((object.name()?.to_owned(), object.clone()))),
        );
        existing
    }
}

fn with_old_object(case: &Case, stored: Option<serde_json::Value>) -> Case {
    let mut case = case.clone();
    match (&mut case.action, stored) {
        (Action::Client(request), Some(stored)) => {
            if let Some(old) = &mut request.old_object {
                old.value = Arc::new(stored);
            }
        }
        (Action::Review(review), Some(stored)) => review.request.old_object = Some(stored),
        (_, None) => {}
    }
    case
}
