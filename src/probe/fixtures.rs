//! Probes as a fixture file.

use std::{collections::BTreeMap, sync::Arc};

use foldhash::HashSet;
use itertools::Itertools;
use serde_json::Value;

use super::{Probe, Probes};
use crate::{
    fixture::{Fixture, Object},
    rules::RuleFile,
};

impl Probes<'_> {
    /// The probes that have one right answer, and that a server would take. A check that refuses
    /// none of those in some operation still gets one.
    ///
    /// There is one fixture, unless probes need one Namespace with different labels.
    pub fn into_fixtures(self, file: &RuleFile) -> Vec<Fixture> {
        let refusals = |probe: &Probe| {
            let operation = probe.request.operation;
            probe
                .broken
                .iter()
                .map(|one| (std::ptr::from_ref(one.check), operation))
                .collect_vec()
        };
        let decided = self
            .all
            .into_iter()
            .filter(|probe| probe.is_decided)
            .collect_vec();
        let realistic = decided.iter().filter(|probe| probe.is_realistic);
        let mut shown: HashSet<_> = realistic.flat_map(refusals).collect();

        let mut groups = Vec::<(BTreeMap<String, Arc<Value>>, Vec<Probe>)>::new();
        for probe in decided {
            let news = refusals(&probe)
                .into_iter()
                .filter(|refusal| shown.insert(*refusal))
                .count();
            if !probe.is_realistic && news == 0 {
                continue;
            }
            let namespace = probe.request.namespace.clone().zip(probe.namespace.clone());
            let has_room = |known: &BTreeMap<_, _>| {
                namespace
                    .iter()
                    .all(|(name, own)| known.get(name).is_none_or(|other| other == own))
            };
            match groups.iter_mut().find(|(known, _)| has_room(known)) {
                Some((known, probes)) => {
                    known.extend(namespace);
                    probes.push(probe);
                }
                None => groups.push((namespace.into_iter().collect(), vec![probe])),
            }
        }
        groups
            .into_iter()
            .map(|(namespaces, probes)| fixture(file, namespaces, probes))
            .collect()
    }
}

fn fixture(
    file: &RuleFile,
    namespaces: BTreeMap<String, Arc<Value>>,
    probes: Vec<Probe>,
) -> Fixture {
    let resources = probes
        .iter()
        .map(|probe| &probe.request.resource)
        .unique_by(|one| (&one.group, &one.resource));
    let crds = resources.filter_map(|one| {
        file.catalog
            .by_plural(&one.group, &one.resource)?
            .crd
            .clone()
    });
    let place = crate::yaml::Place::generated(&file.name.value);
    let given = crds.chain(namespaces.into_values()).map(|value| Object {
        value,
        place: place.clone(),
    });
    Fixture {
        given: given.collect(),
        cases: probes.into_iter().map(|probe| probe.case).collect(),
        is_plain: false,
    }
}
