//! What a build came to.

use std::path::Path;

use serde_json::{Value, json};

use super::{
    Format, Summary,
    text::{self, BAD, GOOD},
};
use crate::{
    build::{Build, Built, Status},
    diagnostic::{Diagnostic, Diagnostics, printable},
    terminal,
};

/// Problems and warnings go to standard error, in every format.
pub fn print(build: &Build, format: Format, verbose: bool) -> Result<(), Diagnostic> {
    for built in &build.bundles {
        if format == Format::Text {
            let mut out = String::new();
            let shown = built.cases.iter().filter(|case| verbose || !case.passed);
            shown.for_each(|case| text::case(&mut out, case));
            terminal::print_styled(&out)?;
        }
        terminal::report(&built.problems);
    }
    terminal::report(&build.problems);
    for warning in &build.warnings {
        terminal::remark(format_args!("warning: {}", printable(warning)));
    }
    match format {
        Format::Text => terminal::print_styled(&lines(build)),
        Format::Json => terminal::print(&format!("{}\n", document(build))),
    }
}

fn lines(build: &Build) -> String {
    let bundles = build.bundles.iter().map(|built| {
        let path = built
            .output
            .as_ref()
            .filter(|_| built.status < Status::Failed);
        let note = match (built.status, built.problems.0.len()) {
            (Status::Broken, _) => " (no bundle written)".to_owned(),
            (Status::Failed, 0) => format!(" ({}; no bundle written)", summary([built])),
            (Status::Failed, gaps) => {
                format!(
                    " ({}; {gaps} not exercised; no bundle written)",
                    summary([built])
                )
            }
            _ => format!(" ({})", summary([built])),
        };
        line(built.status, path.unwrap_or(&built.rules), &note)
    });
    let others = build
        .others
        .iter()
        .map(|(path, status)| line(*status, path, ""));
    let statuses = build.bundles.iter().map(|built| built.status);
    let mut statuses = statuses.chain(build.others.iter().map(|(_, status)| *status));
    let help = statuses
        .any(|status| (Status::Missing..=Status::Orphaned).contains(&status))
        .then(|| "run `fieldfence build` to bring the output up to date\n".to_owned());
    bundles.chain(others).chain(help).collect()
}

fn line(status: Status, path: &Path, note: &str) -> String {
    let style = if status.is_good() { GOOD } else { BAD };
    let path = path.to_string_lossy();
    format!(
        "{style}{:<9}{style:#}{}{note}\n",
        status.as_str(),
        printable(&path)
    )
}

fn document(build: &Build) -> Value {
    let bundles = build.bundles.iter().map(|built| {
        json!({
            "name": built.name,
            "rules": built.rules.to_string_lossy(),
            "output": built.output.as_deref().map(Path::to_string_lossy),
            "status": built.status,
            "summary": summary([built]),
            "problems": problems(&built.problems),
        })
    });
    let cases = build.bundles.iter().flat_map(|built| {
        built.cases.iter().map(|case| {
            let mut case = json!(case);
            case["bundle"] = json!(built.name);
            case
        })
    });
    let others = build.others.iter();
    let others =
        others.map(|(path, status)| json!({"path": path.to_string_lossy(), "status": status}));
    json!({
        "bundles": Value::from_iter(bundles),
        "cases": Value::from_iter(cases),
        "files": Value::from_iter(others),
        "problems": problems(&build.problems),
        "summary": summary(&build.bundles),
        "warnings": build.warnings,
    })
}

fn problems(problems: &Diagnostics) -> Value {
    let problem = |problem: &Diagnostic| {
        let span = problem.span.as_ref();
        json!({
            "message": problem.message,
            "file": span.map(|span| &span.source.name),
            "line": span.map(|span| span.line()),
            "help": problem.help,
        })
    };
    problems.0.iter().map(problem).collect()
}

fn summary<'a>(bundles: impl IntoIterator<Item = &'a Built>) -> Summary {
    let mut summary = Summary::default();
    let cases = bundles.into_iter().flat_map(|built| &built.cases);
    cases.for_each(|case| summary.count(case));
    summary
}
