//! Gives each case its world. This alone must be done in order; the batches can then run in any.

use itertools::Itertools;

use super::{Replay, Replayed};
use crate::{
    admission::World,
    diagnostic::Diagnostics,
    fixture::{Action, Case, Fixture, Object},
};

/// Follows plain manifests as `kubectl apply` would: a CRD or a Namespace exists for those after it.
pub struct Stream {
    /// With what the manifests so far have created.
    world: World,
    tracks_namespaces: bool,
}

/// Cases that share a world.
pub struct Batch {
    pub cases: Vec<Case>,
    pub world: Result<World, Diagnostics>,
}

impl Stream {
    pub fn new(replay: &Replay) -> Self {
        Self {
            world: replay.world.clone(),
            tracks_namespaces: replay.policies.read_namespaces(),
        }
    }

    pub fn batches(&mut self, replay: &Replay, fixture: Fixture) -> Vec<Batch> {
        if !fixture.is_plain {
            return vec![Batch {
                cases: fixture.cases,
                world: replay.world_with(&fixture.given),
            }];
        }
        let tracks_namespaces = self.tracks_namespaces;
        let declared = |case: &Case| declared(case, tracks_namespaces).cloned();
        let runs = fixture
            .cases
            .into_iter()
            .chunk_by(|case| declared(case).is_some());
        let batch = |(_, run): (bool, _)| {
            let cases = Vec::from_iter(run);
            let before = self.world.clone();
            let after = before.with(&cases.iter().filter_map(declared).collect_vec());
            let world = after.map(|after| self.world = after).map(|()| before);
            Batch { cases, world }
        };
        runs.into_iter().map(batch).collect()
    }
}

impl Batch {
    pub fn replay(self, replay: &Replay) -> Replayed {
        (self.world).map_or_else(Replayed::from, |world| replay.cases(&self.cases, &world))
    }
}

/// The object that a manifest creates, if later manifests may depend on it.
fn declared(case: &Case, tracks_namespaces: bool) -> Option<&Object> {
    let Action::Client(request) = &case.action else {
        return None;
    };
    let is_namespace =
        |object: &Object| (object.kind(), object.api_version()) == ("Namespace", "v1");
    (request.object.as_ref())
        .filter(|object| object.is_crd() || (tracks_namespaces && is_namespace(object)))
}
