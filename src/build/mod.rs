//! The gate that a bundle must pass before it is written.

mod exercise;
mod outcome;

pub use outcome::{Build, Built, Status};

use crate::{
    cel::KubernetesVersion,
    compile::compile,
    diagnostic::{Diagnostics, Source},
    fixture::{self, Fixture, Object},
    replay::{CaseResult, Replay},
    rules::{Mode, RuleFile},
    schema::Catalog,
    yaml::{self, Place},
};

/// What stands between a rule file and its bundle.
pub struct Gate<'a> {
    pub file: &'a RuleFile,
    pub fixtures: Vec<Fixture>,
    /// The file's CRDs came from the command line, so no fixture's own takes their place.
    pub crds_are_fixed: bool,
    /// What messages call the bundle.
    pub output: String,
}

/// What the replay of a bundle showed.
pub struct Trial {
    /// With every rule enforced as it is written.
    pub yaml: String,
    pub cases: Vec<CaseResult>,
    /// The checks and expressions that no case exercised.
    pub gaps: Diagnostics,
}

impl Gate<'_> {
    /// Fails if the bundle cannot be made, or a case cannot be run.
    pub fn run(self) -> Result<Trial, Diagnostics> {
        let bundle = compile(self.file, Mode::Deny)?;
        let replay = self.read_back(&bundle.yaml)?;
        let replayed = replay.fixtures(self.fixtures);
        let gaps = exercise::gaps(self.file, &bundle, &replay.policies, replayed.coverage);
        replayed.problems.or(Trial {
            yaml: bundle.yaml,
            cases: replayed.results,
            gaps,
        })
    }

    /// From the text, so that what is replayed is what will be applied.
    fn read_back(&self, yaml: &str) -> Result<Replay, Diagnostics> {
        let mut objects = fixture::objects(yaml::documents(&Source::new(&self.output, yaml))?)?;
        let mut catalog = self.file.catalog.clone();
        if !self.crds_are_fixed {
            let place = Place::generated(&self.file.name.span.source.name);
            let crds = catalog.resources().filter_map(|one| one.crd.clone());
            objects.extend(crds.map(|value| Object {
                value,
                place: place.clone(),
            }));
            catalog = Catalog::builtin();
        }
        Ok(Replay::new(&objects, catalog, KubernetesVersion::default())?.with_coverage(true))
    }
}

impl Trial {
    pub fn passed(&self) -> bool {
        self.gaps.is_empty() && !self.cases.iter().any(CaseResult::failed)
    }
}
