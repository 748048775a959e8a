//! Whom policies would have stopped.

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use serde_json::json;

use crate::{
    audit::Reading,
    diagnostic::{counted, printable},
    impact::{Example, Group, Objection, Tally},
    replay::abridged,
    request::Verdict,
};

pub fn text(tally: &Tally) -> String {
    let mut lines = Vec::new();
    for (objection, group) in tally.groups() {
        lines.push(heading(objection, group.count));
        lines.push(format!("  {}", printable(&objection.message)));
        lines.extend(group.examples.iter().map(example));
        lines.push(String::new());
    }
    let (denied, warned, audited) =
        (tally.denied(), tally.with(Verdict::Warn), tally.with(Verdict::Audit));
    let judged = counted(tally.judged(), "write");
    lines.push(format!(
        "{judged} judged: {denied} would be denied, {warned} warned, {audited} audited"
    ));
    for (count, what) in [
        (tally.unmatched, "matched no policy"),
        (tally.failed, "failed before admission"),
        (tally.gaps.total(), "could not be judged:"),
    ] {
        lines.extend((count > 0).then(|| format!("{} {what}", counted(count, "write"))));
    }
    lines.extend(tally.gaps.iter().map(|gap| format!("  {}", printable(&gap.to_string()))));
    lines.join("\n") + "\n"
}

pub fn json(tally: &Tally, reading: &Reading) -> String {
    #[derive(Serialize)]
    struct Entry<'a> {
        #[serde(flatten)]
        objection: &'a Objection,
        #[serde(flatten)]
        group: &'a Group,
    }
    let groups = tally.groups().map(|(objection, group)| Entry { objection, group });
    let report = json!({
        "judged": tally.judged(),
        "denied": tally.denied(),
        "warned": tally.with(Verdict::Warn),
        "audited": tally.with(Verdict::Audit),
        "unmatched": tally.unmatched,
        "failedBeforeAdmission": tally.failed,
        "unjudged": tally.gaps.iter().collect::<Vec<_>>(),
        "badLines": reading.bad_lines,
        "groups": groups.collect::<Vec<_>>(),
    });
    format!("{report:#}\n")
}

fn heading(objection: &Objection, count: usize) -> String {
    let (word, colour) = match objection.outcome {
        Verdict::Error => ("denied by an error", AnsiColor::Red),
        Verdict::Deny => ("denied", AnsiColor::Red),
        Verdict::Warn => ("warned", AnsiColor::Yellow),
        Verdict::Audit | Verdict::Allow => ("audited", AnsiColor::Blue),
    };
    let (style, bold) = (colour.on_default().bold(), Style::new().bold());
    let (user, resource) = (printable(&objection.user), printable(&objection.resource));
    format!(
        "{style}{word}{style:#} {bold}{user}{bold:#} on {resource}: {}",
        counted(count, "write")
    )
}

fn example(Example { audit_id, time, place, request, changed }: &Example) -> String {
    let changed = if changed.is_empty() {
        String::new()
    } else {
        format!(", changing {}", abridged(changed))
    };
    let (what, when) =
        (format!("{request}{changed}"), format!("{time}, {place}, audit id {audit_id}"));
    format!("  - {}\n    {}", printable(&what), printable(&when))
}
