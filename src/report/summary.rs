//! The counts at the end of a report.

use std::fmt;

use serde::Serialize;

use crate::replay::{CaseResult, Outcome};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Summary {
    pub cases: usize,
    pub passed: usize,
    /// With those that are unsupported.
    pub failed: usize,
    pub unsupported: usize,
}

impl Summary {
    pub fn count(&mut self, result: &CaseResult) {
        self.cases += 1;
        self.passed += usize::from(result.passed);
        self.failed += usize::from(!result.passed);
        self.unsupported += usize::from(result.outcome == Outcome::Unsupported);
    }
}

/// `3 cases: 2 passed, 1 failed`.
impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let noun = if self.cases == 1 { "case" } else { "cases" };
        write!(f, "{} {noun}: {} passed", self.cases, self.passed)?;
        if self.failed > 0 {
            write!(f, ", {} failed", self.failed)?;
        }
        if self.unsupported > 0 {
            write!(f, " ({} unsupported)", self.unsupported)?;
        }
        Ok(())
    }
}
