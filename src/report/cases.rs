//! A report that prints cases as they come, so that it holds none of them.

use clap::ValueEnum;

use super::{Covered, Summary, json, text};
use crate::{diagnostic::Diagnostic, replay::CaseResult, terminal};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

/// It prints nothing until there is a case.
pub struct CaseReport {
    format: Format,
    /// The text lists the cases that passed too.
    verbose: bool,
    summary: Summary,
}

impl CaseReport {
    pub fn new(format: Format, verbose: bool) -> Self {
        Self {
            format,
            verbose,
            summary: Summary::default(),
        }
    }

    pub fn add(&mut self, results: &[CaseResult]) -> Result<(), Diagnostic> {
        let mut out = String::new();
        for result in results {
            match self.format {
                Format::Json => json::case(&mut out, result, self.summary.cases == 0),
                Format::Text if result.passed && !self.verbose => {}
                Format::Text => text::case(&mut out, result),
            }
            self.summary.count(result);
        }
        self.print(&out)
    }

    pub fn finish(self, coverage: &[Covered]) -> Result<Summary, Diagnostic> {
        if self.summary.cases > 0 {
            self.print(&match self.format {
                Format::Text => text::end(self.summary, coverage),
                Format::Json => json::end(self.summary, coverage),
            })?;
        }
        Ok(self.summary)
    }

    fn print(&self, out: &str) -> Result<(), Diagnostic> {
        match self.format {
            Format::Text => terminal::print_styled(out),
            Format::Json => terminal::print(out),
        }
    }
}
