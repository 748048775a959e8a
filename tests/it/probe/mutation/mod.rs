//! The probes catch every mutant of the packs' bundles that behaves otherwise.
//!
//! Many mutants behave as the original does: a match condition may cry wolf, and it repeats what
//! the variables say. One that the probes miss counts as such only if random requests miss it too.

mod mutants;
mod traffic;

use std::sync::Mutex;

use fastrand::Rng;
use fieldfence::{
    admission::{Policies, World, derive},
    cel::KubernetesVersion,
    files::{self, FixtureFiles},
    fixture::Object,
    probe::{Probes, Seeds},
    request::{Request, Verdict},
    rules::Purpose,
};
use itertools::Itertools;
use mutants::Mutant;
use rayon::prelude::*;

use crate::support;
use crate::support::packs::{PACKS, repository};

#[derive(Debug, PartialEq, Eq, Hash)]
enum Fate {
    /// The server would not take the policy.
    Refused,
    Caught,
    Equivalent,
    Missed(String),
}

/// A request, with the verdicts of the whole bundle and of all but the policy that is mutated.
struct Trial<'a> {
    request: &'a Request,
    original: Verdict,
    of_the_rest: Verdict,
}

/// `FIELDFENCE_MUTANTS=100000 FIELDFENCE_REQUESTS=30000` makes this the long run, with every mutant.
#[test]
fn probes_catch_every_mutant_that_changes_behaviour() {
    let (mutants, requests) =
        (support::count("FIELDFENCE_MUTANTS", 6), support::count("FIELDFENCE_REQUESTS", 600));
    let fates = PACKS.iter().flat_map(|pack| fates(pack, mutants, requests)).collect_vec();
    let (missed, others): (Vec<_>, Vec<_>) = fates.into_iter().partition_map(|fate| match fate {
        Fate::Missed(mutant) => itertools::Either::Left(mutant),
        other => itertools::Either::Right(other),
    });
    let counts = others.iter().counts();
    println!("{counts:?}");
    assert!(missed.is_empty(), "{} were missed:\n{}", missed.len(), missed.join("\n\n"));
    assert!(counts[&Fate::Caught] > others.len() / 4);
}

/// Of at most so many mutants of each policy.
fn fates(pack: &str, most: usize, requests: usize) -> Vec<Fate> {
    let version = KubernetesVersion::NEWEST;
    let file = files::rule_file(&repository(&format!("rules/{pack}.yaml")), &[], Purpose::Enforce)
        .unwrap();
    let fixtures = FixtureFiles::open(&[repository(&format!("cel-tests/{pack}"))])
        .unwrap()
        .read_all()
        .unwrap();
    let bundle = files::objects(&[repository(&format!("generated-policies/{pack}.yaml"))]).unwrap();
    let world = World::new(file.catalog.clone(), version);
    let rng = &mut Rng::with_seed(1);

    let probes = Probes::new(&file, &Seeds::new(&file, &fixtures), None);
    let probes = probes.all.into_iter().map(|probe| probe.request).collect_vec();
    let random = std::iter::repeat_with(|| {
        derive(&traffic::request(rng, &file, &fixtures)?, &file.catalog, version).ok()
    });
    let random = random.flatten().take(requests).collect_vec();

    let verdict = |policies: &Policies, request: &Request| {
        Some(policies.admit(request, &world, None).ok()?.verdict())
    };
    let fates = bundle.chunks(2).flat_map(|pair| {
        let [policy, binding] = pair else { panic!("a policy has no binding") };
        let rest =
            bundle.iter().filter(|other| other.name() != policy.name()).cloned().collect_vec();
        let [own, rest] = [pair, &rest].map(|objects| Policies::load(objects, version).unwrap());
        let [probes, random] = [&probes, &random].map(|requests| {
            let near = requests
                .par_iter()
                .filter(|one| own.could_match(&one.resource.group, &one.resource.resource));
            let trials = near.filter_map(|request| {
                let of_the_rest = verdict(&rest, request)?;
                let original = verdict(&own, request)?.max(of_the_rest);
                // An expression fails only on an object that no server would show it.
                (original != Verdict::Error).then_some(Trial { request, original, of_the_rest })
            });
            trials.collect::<Vec<_>>()
        });
        // A few probes catch most mutants, so those are tried first.
        let proven = Mutex::new(Vec::new());
        let fate = |mutant: &Mutant| {
            let mutated = Object::new(mutant.of(&policy.value), policy.place.clone());
            let Ok(mutated) = Policies::load(&[mutated, binding.clone()], version) else {
                return Fate::Refused;
            };
            let differs = |trial: &&Trial| {
                verdict(&mutated, trial.request).map(|own| own.max(trial.of_the_rest))
                    != Some(trial.original)
            };
            let likely: Vec<&Trial> = proven.lock().unwrap().clone();
            if likely.iter().any(differs) {
                Fate::Caught
            } else if let Some(trial) = probes.iter().find(differs) {
                proven.lock().unwrap().push(trial);
                Fate::Caught
            } else {
                let missed = random.iter().find(differs);
                missed.map_or(Fate::Equivalent, |trial| {
                    Fate::Missed(mutant.describe(&policy.value) + &describe(trial))
                })
            }
        };
        let mut mutants = mutants::all(&policy.value);
        rng.shuffle(&mut mutants);
        mutants.par_iter().take(most).map(fate).collect::<Vec<_>>()
    });
    fates.collect()
}

fn describe(Trial { request, original, .. }: &Trial) -> String {
    let [old, new] =
        [&request.old_object, &request.object].map(|object| object.clone().unwrap_or_default());
    let (operation, door, user) = (request.operation, &request.subresource, &request.user);
    let patch = json_patch::diff(&old, &new);
    format!(
        "\n{original:?}: {operation:?} {door:?} by {} {:?}: {patch}\nold: {old}",
        user.username, user.groups
    )
}
