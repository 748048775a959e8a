//! The rule language. A [`Draft`] is read from text, and resolved against schemas into a
//! [`RuleFile`], in which every name is looked up, every path exists and every value has its type.

mod check;
mod control_plane;
mod fence;
mod never_owned;
mod read;
mod resolve;
mod target;
mod who;

use std::sync::Arc;

pub use check::{Check, Claim, Demand, Implication, Raw, Region};
pub use control_plane::{Exemption, Right};
pub use fence::{Condition, Fence, Label, Scope};
use itertools::Itertools;
pub use never_owned::NEVER_OWNED;
pub use read::{
    Draft, FACADE_KEYS, FIELD_KEYS, FILE_KEYS, Located, MATCH_KEYS, PRINCIPAL_KEYS, RULE_KEYS,
    VALIDATION_KEYS,
};
pub use resolve::Purpose;
use serde_json::Value;
pub use target::{SideDoor, Target};
pub use who::{Principal, Who};

use crate::{
    diagnostic::{Diagnostics, Source, Span},
    path::Path,
    request::Verdict,
    schema::Catalog,
    yaml,
};

/// One file of rules, which becomes one bundle.
#[derive(Clone, Debug)]
pub struct RuleFile {
    pub name: Located<String>,
    /// Of what the file says, not of how it is laid out.
    pub hash: String,
    pub principals: Vec<Arc<Principal>>,
    /// Exempt from every rule.
    pub break_glass: Who,
    /// Who else has the control plane's exemptions.
    pub control_plane: Who,
    pub rules: Vec<Rule>,
    /// The built-in kinds and the file's CRDs.
    pub catalog: Catalog,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: Located<String>,
    pub because: Option<String>,
    pub mode: Mode,
    /// Only these requesters are restricted.
    pub applies_to: Who,
    /// One for each resource, and last one on Namespaces if the rule has `namespaceLabels`.
    pub fences: Vec<Fence>,
    pub facade: Option<Facade>,
}

/// What becomes of a request that breaks a rule, mildest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, clap::ValueEnum)]
pub enum Mode {
    Audit,
    Warn,
    Deny,
}

/// A CRD of the provider's own, to be derived from the rule's.
#[derive(Clone, Debug)]
pub struct Facade {
    pub group: Located<String>,
    pub kind: Located<String>,
    /// Extra properties, each with its schema.
    pub operator_spec: Vec<(String, Located<Value>)>,
    pub span: Span,
}

/// What editors check a rule file against.
pub fn json_schema() -> Result<Value, Diagnostics> {
    let source = Source::new("schema.yaml", include_str!("schema.yaml"));
    let document = yaml::documents(&source)?.pop();
    Ok(document.map(|document| document.value).unwrap_or_default())
}

impl RuleFile {
    /// False if all whom the rule applies to are spared, as when a confined agent is given a path.
    pub fn restricts(&self, rule: &Rule, check: &Check) -> bool {
        let spared = check.demand.spares().into_iter().chain([&self.break_glass]);
        !Who::any_of(spared.cloned()).contains(&rule.applies_to)
    }

    /// The sensitive paths of any object that a rule on `target` sees.
    pub fn sensitive_on(&self, target: &Target) -> Vec<Path> {
        let meets = |other: &Target| {
            other.resource.is_none() || target.resource.is_none() || other.name() == target.name()
        };
        let fences = self.fences().map(|(_, fence)| fence);
        let fences = fences.filter(|fence| !fence.sensitive.is_empty() && meets(&fence.target));
        let paths = fences.flat_map(|fence| &fence.sensitive);
        paths.unique().cloned().collect()
    }

    /// Each fence, with its rule, in the order written.
    pub fn fences(&self) -> impl Iterator<Item = (&Rule, &Fence)> {
        self.rules.iter().flat_map(|rule| rule.fences.iter().map(move |fence| (rule, fence)))
    }
}

impl Mode {
    pub const ALL: [Self; 3] = [Self::Deny, Self::Warn, Self::Audit];

    pub fn verdict(self) -> Verdict {
        match self {
            Self::Audit => Verdict::Audit,
            Self::Warn => Verdict::Warn,
            Self::Deny => Verdict::Deny,
        }
    }

    pub fn as_str(self) -> &'static str {
        self.verdict().as_str()
    }
}
