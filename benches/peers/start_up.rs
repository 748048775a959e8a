//! The cost of a run that does no work.

use std::path::Path;

use crate::Outcome;
use crate::measure::Job;
use crate::table::Table;

pub fn run(folder: &Path, table: &mut Table) -> Outcome {
    let ours = Job::fieldfence(&["--version"], folder).measure(21)?;
    let peer = Job::new("kyverno", &["version"], folder).measure(5)?;
    table.usage("print the version", ours, Some(("kyverno", peer)));
    Ok(())
}
