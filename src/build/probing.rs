//! Replays a rule file's probes through its bundle.

use foldhash::HashSet;
use rayon::prelude::*;

use crate::{
    admission::{Cause, Coverage, Failure},
    compile::{Bundle, Evidence},
    probe::{Probe, Probes},
    replay::{CaseResult, Outcome, Replay},
    request::Verdict,
};

pub fn replay(probes: &Probes, bundle: &Bundle, replay: &Replay) -> (Vec<CaseResult>, Coverage) {
    const WORTH_A_THREAD: usize = 64;
    let raw = bundle.sites.iter().filter_map(|site| match site.evidence {
        Evidence::Validation(index) => Some((site.policy.as_str(), Some(index))),
        Evidence::Variable(_) => None,
    });
    let raw: HashSet<_> = raw.collect();
    let is_raw = |failure: &Failure| raw.contains(&(failure.policy.as_str(), failure.validation));
    let nothing = || (Vec::new(), Coverage::new(&replay.policies));
    let shares = probes
        .all
        .par_chunks(WORTH_A_THREAD)
        .map(|probes: &[Probe]| {
            let (mut results, mut coverage) = nothing();
            for probe in probes {
                let world = probe.world(&replay.world);
                let result =
                    replay.derived(&probe.case, &probe.request, &world, Some(&mut coverage));
                // An expression may rely on what the server checks first, as that a Pod has containers.
                let could_happen = |result: &CaseResult| {
                    probe.is_realistic
                        || result.failures.iter().all(|one| one.cause != Cause::Error)
                };
                results.extend(without_raw_validations(result, is_raw).filter(could_happen));
            }
            (results, coverage)
        });
    shares.reduce(nothing, |(mut results, mut coverage), (more, seen)| {
        results.extend(more);
        coverage.merge(&seen);
        (results, coverage)
    })
}

/// Nobody said what raw CEL should make of a probe. `None` if that is all that there is to see.
fn without_raw_validations(
    mut result: CaseResult,
    is_raw: impl Fn(&Failure) -> bool,
) -> Option<CaseResult> {
    if result.failures.iter().any(&is_raw) {
        result.failures.retain(|failure| !is_raw(failure));
        result.messages = result
            .failures
            .iter()
            .map(|failure| failure.message.clone())
            .collect();
        let verdict = result
            .failures
            .iter()
            .map(Failure::verdict)
            .max()
            .unwrap_or(Verdict::Allow);
        (result.outcome, result.passed) = (Outcome::Decided(verdict), verdict == result.expected);
        result.details = result.details.filter(|_| !result.passed);
    }
    (result.outcome != Outcome::Unsupported).then_some(result)
}
