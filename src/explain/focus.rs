//! The path that the user asked about, if any.

use crate::{
    diagnostic::{Diagnostics, Source, Span},
    path::Path,
    rules::{Check, Demand, Fence, RuleFile},
};

pub struct Focus(Option<(Path, Span)>);

impl Focus {
    /// A misspelt path is refused: to say that anyone may change it would mislead.
    pub fn new(files: &[RuleFile], text: Option<&str>) -> Result<Self, Diagnostics> {
        let Some(text) = text else {
            return Ok(Self(None));
        };
        let span = Span::new(&Source::new("PATH", text), 0..text.len());
        let fences = files.iter().flat_map(RuleFile::fences);
        let mut misses = Vec::new();
        for (_, fence) in fences {
            match fence.target.read_path(&span) {
                Ok(path) => return Ok(Self(Some((path, span)))),
                Err(miss) => misses.push(miss),
            }
        }
        // The resource on which it gets furthest is the one that was meant.
        let reach = |miss: &Diagnostics| Some(miss.0.first()?.span.as_ref()?.range.start);
        Err(misses.into_iter().rev().max_by_key(reach).unwrap_or_default())
    }

    pub fn path(&self) -> Option<&Path> {
        self.0.as_ref().map(|(path, _)| path)
    }

    pub fn concerns(&self, fence: &Fence) -> bool {
        (self.0.as_ref()).is_none_or(|(_, span)| fence.target.read_path(span).is_ok())
    }

    /// Raw CEL may be about any path.
    pub fn bears_on(&self, check: &Check) -> bool {
        self.path().is_none_or(|path| match &check.demand {
            Demand::Own(claim) => claim.region.reaches(path),
            Demand::Raw(_) => true,
            demand => demand.paths().iter().any(|own| own.overlap(path).is_some()),
        })
    }

    /// Whether the check says who may change the path as a whole.
    pub fn is_decided_by(&self, check: &Check) -> bool {
        matches!((&check.demand, self.path()), (Demand::Own(claim), Some(path)) if claim.region.decides(path))
    }
}
