//! Whether the cases put every part of a bundle to work.

use foldhash::HashMap;
use indexmap::IndexMap;

use crate::{
    admission::{Coverage, Policies, Role, SiteCoverage},
    compile::{Bundle, Evidence, Site},
    diagnostic::{Diagnostic, Diagnostics},
    rules::{Demand, RuleFile},
};

/// What has been seen of one check, on any of its resources and through any door.
struct Seen<'a> {
    site: &'a Site<'a>,
    refused: bool,
    let_through: bool,
}

/// A problem for each check that did not both refuse a case and let one through. If there is
/// none, one for each expression that never ran.
pub fn gaps(
    file: &RuleFile,
    bundle: &Bundle,
    policies: &Policies,
    coverage: Option<Coverage>,
) -> Diagnostics {
    let coverage = coverage.unwrap_or_else(|| Coverage::new(policies));
    let checks = checks(bundle, policies, &coverage);
    let mut gaps: Vec<_> = checks.filter_map(|seen| seen.gap(file)).collect();
    if gaps.is_empty() {
        for policy in coverage.of(policies) {
            let idle = policy.expressions().filter(|one| one.tally.ran == 0);
            gaps.extend(idle.map(|one| never_evaluated(file, policy.name, one)));
        }
    }
    Diagnostics(gaps)
}

fn checks<'a>(
    bundle: &'a Bundle,
    policies: &Policies,
    coverage: &Coverage,
) -> impl Iterator<Item = Seen<'a>> + use<'a> {
    let mut shown = HashMap::default();
    for policy in coverage.of(policies) {
        for SiteCoverage { site, tally, .. } in policy.expressions() {
            // A check's variable is true when it is broken, and its validation false.
            let (evidence, refused, passed) = match (site.role, &site.name) {
                (Role::Variable, Some(name)) => (
                    Evidence::Variable(name.clone()),
                    tally.passed,
                    tally.refused,
                ),
                (Role::Validation, _) => (
                    Evidence::Validation(site.index),
                    tally.refused,
                    tally.passed,
                ),
                _ => continue,
            };
            let seen = (refused > 0, passed + policy.tally.skipped > 0);
            shown.insert((policy.name, evidence), seen);
        }
    }
    let mut checks = IndexMap::new();
    for site in &bundle.sites {
        let (rule, check) = (&site.rule.name.value, site.check);
        let kind = std::mem::discriminant(&check.demand);
        let key = (rule, check.span.range.clone(), &check.label, kind);
        let seen = checks.entry(key).or_insert(Seen {
            site,
            refused: false,
            let_through: false,
        });
        if let Some((refused, let_through)) = shown.get(&(&*site.policy, site.evidence.clone())) {
            seen.refused |= refused;
            seen.let_through |= let_through;
        }
    }
    checks.into_values()
}

impl Seen<'_> {
    fn gap(&self, file: &RuleFile) -> Option<Diagnostic> {
        let Site { rule, check, .. } = self.site;
        let subject = match check.demand {
            Demand::Raw(_) => "this validation".to_owned(),
            _ => format!("the check of `{}`", check.label),
        };
        let refusal = rule.mode.as_str();
        let (failing, wanted) = match (self.refused, self.let_through) {
            (true, true) => return None,
            (false, true) => (
                "refused no case",
                format!("a case with `expect: {refusal}` that breaks it"),
            ),
            (true, false) => ("let no case through", "a case that it allows".to_owned()),
            (false, false) => (
                "was exercised by no case",
                format!("a case with `expect: {refusal}` that breaks it, and one that it allows,"),
            ),
        };
        let problem = Diagnostic::new(format!("{subject} {failing}")).at(&check.span);
        Some(problem.help(format!(
            "add {wanted} to the fixtures of `{}`",
            file.name.value
        )))
    }
}

fn never_evaluated(file: &RuleFile, policy: &str, idle: SiteCoverage) -> Diagnostic {
    let problem = format!("no case evaluated the {} of `{policy}`", idle.site);
    let help = format!(
        "add a case that reaches it to the fixtures of `{}`",
        file.name.value
    );
    idle.site.place.problem(problem).help(help)
}
