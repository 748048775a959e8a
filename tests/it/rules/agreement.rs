//! `meaning` and the replayed bundle judge random requests alike.

use std::collections::BTreeMap;

use fastrand::Rng;
use fieldfence::{
    admission::{Cause, Policies, World, derive},
    cel::KubernetesVersion,
    compile::compile,
    diagnostic::{Source, printable},
    fixture::{self, Object},
    meaning::judge,
    request::Verdict,
    rules::Mode,
    yaml::{self, Place},
};
use itertools::Itertools;
use rayon::prelude::*;

use crate::support::random::Scenario;

const REQUESTS_PER_FILE: usize = 100;

/// `FIELDFENCE_REQUESTS=1000000` makes this the long run.
#[test]
fn meaning_and_replay_agree() {
    let requests =
        std::env::var("FIELDFENCE_REQUESTS").map_or(15_000, |count| count.parse().unwrap());
    let files: Vec<_> = (0..requests / REQUESTS_PER_FILE as u64)
        .into_par_iter()
        .map(agree)
        .collect();
    let (verdicts, faults): (Vec<_>, Vec<_>) = files.into_iter().partition_result();
    let shortest = faults
        .iter()
        .sorted_by_key(|fault| fault.len())
        .take(4)
        .join("\n\n");
    assert!(
        faults.is_empty(),
        "{} files fail, such as\n{shortest}",
        faults.len()
    );
    let verdicts = verdicts.concat();
    let mut counts = BTreeMap::<_, usize>::new();
    verdicts
        .iter()
        .for_each(|verdict| *counts.entry(verdict).or_default() += 1);
    println!("{} requests: {counts:?}", verdicts.len());
    for verdict in [Verdict::Allow, Verdict::Deny] {
        assert!(
            counts[&verdict] > verdicts.len() / 8,
            "too few are {verdict:?}: {counts:?}"
        );
    }
}

fn agree(seed: u64) -> Result<Vec<Verdict>, String> {
    let rng = &mut Rng::with_seed(seed);
    let scenario = Scenario::new(rng);
    let rules = &scenario.text[scenario.text.find("\nrules:").unwrap()..];
    let bundle = compile(&scenario.rules, Mode::Deny)
        .map_err(|refusal| format!("seed {seed}{rules}{refusal}"))?;
    let objects =
        fixture::objects(yaml::documents(&Source::new("bundle", bundle.yaml.as_str())).unwrap())
            .unwrap();
    let policies = Policies::load(&objects, KubernetesVersion::OLDEST)
        .map_err(|refusal| format!("seed {seed}{rules}{refusal}"))?;
    let namespaces: Vec<_> = scenario
        .namespaces
        .iter()
        .map(|one| Object::new(one.clone(), Place::generated("given")))
        .collect();
    let world = World::new(scenario.rules.catalog.clone(), KubernetesVersion::NEWEST)
        .with(&namespaces)
        .unwrap();

    let requests = std::iter::repeat_with(|| {
        derive(&scenario.request(rng), world.catalog(), world.version()).ok()
    });
    let verdicts = requests.take(REQUESTS_PER_FILE * 50).flatten().take(REQUESTS_PER_FILE).map(|request| {
        let meant = judge(&scenario.rules, &request, request.namespace.as_deref().and_then(|name| world.namespace(name)));
        let replayed = policies.admit(&request, &world, None);
        let broken: Vec<_> = meant.broken.iter().map(|finding| printable(&finding.check.label)).collect();
        let agrees = replayed.as_ref().is_ok_and(|replayed| {
            let named: Vec<_> = replayed.failures.iter().flat_map(|failure| failure.message.split("; ")).collect();
            meant.verdict() == Some(replayed.verdict())
                && replayed.failures.iter().all(|failure| failure.cause == Cause::False)
                && named.len() == broken.len()
                && broken.iter().all(|label| named.iter().any(|complaint| complaint.contains(&**label)))
        });
        meant.verdict().filter(|_| agrees).ok_or_else(|| {
            let [old, new] = [&request.old_object, &request.object].map(|object| object.clone().unwrap_or_default());
            let said = replayed.map(|replayed| replayed.failures.into_iter().map(|failure| failure.message).collect_vec());
            let (operation, door, user) = (request.operation, &request.subresource, &request.user);
            format!("seed {seed}{rules}{operation:?} {door:?} by {user:?}\nold: {old}\nnew: {new}\nmeaning: {broken:?}\nreplay: {said:?}")
        })
    });
    verdicts.collect()
}
