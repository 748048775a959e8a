//! The difference between two rule files, for a terminal.

use itertools::Itertools;

use super::text::{BAD, GAP, GOOD};
use crate::{
    diagnostic::printable,
    diff::{Change, Diff},
};

pub fn text(diff: &Diff) -> String {
    if diff.is_empty() {
        return format!("{GOOD}no difference in meaning{GOOD:#}\n");
    }
    let removed = diff.removed_objects.iter();
    let prune = format!("Not in the new bundle (prune with -l {})", diff.selector);
    let sections = [
        (BAD, "Loosened", changes(&diff.loosened)),
        (GAP, "Tightened", changes(&diff.tightened)),
        (GAP, "Also", diff.notes.clone()),
        (GAP, &prune, removed.map(|one| format!("{} {}", one.kind, one.name)).collect()),
    ];
    let sections = sections.iter().filter(|(_, _, lines)| !lines.is_empty());
    let mut sections = sections.map(|(style, title, lines)| {
        let lines = lines.iter().map(|line| format!("  {}\n", printable(line)));
        format!("{style}{title}{style:#}\n{}", lines.format(""))
    });
    sections.join("\n")
}

fn changes(changes: &[Change]) -> Vec<String> {
    let mut lines = Vec::new();
    for change in changes {
        let (before, after) = (change.before.as_str(), change.after.as_str());
        lines.push(format!("- {} {} {}", change.who, change.may, change.right));
        lines.push(format!("    on       {}", change.objects));
        lines.push(format!("    verdict  {before} → {after} ({})", change.place));
        lines.extend((change.example.iter()).map(|one| format!("    example  {}", one.summary)));
    }
    lines
}
