//! From a group of checks to the expressions of its policy.

use itertools::Itertools;

use super::{
    Evidence,
    clause::{Clause, clauses},
    exemption::is_exempt,
    expression::{Expr, all, any, literal},
    group::Group,
    message::{Complaint, Denial},
    operations::Operations,
    print::print,
    text,
    variables::{Names, Variables},
};
use crate::{
    path::Path,
    rules::{Check, Demand, Who},
};

/// An expression has at most 100,000 characters, and `kubectl apply` keeps a copy of the whole
/// policy in an annotation of at most 256 KiB. A larger group is spread over several policies.
const MOST_IN_EXPRESSION: usize = 85_000;
const MOST_IN_POLICY: usize = 190_000;

pub struct Policy<'r> {
    pub operations: Operations,
    pub guard: String,
    pub variables: Vec<(String, String)>,
    pub validations: Vec<Validation>,
    pub clauses: Vec<(Clause<'r>, Evidence)>,
}

pub struct Validation {
    pub expression: String,
    pub message: String,
    pub message_expression: Option<String>,
}

impl Policy<'_> {
    pub fn expressions(&self) -> impl Iterator<Item = &String> {
        let variables = self.variables.iter().map(|(_, text)| text);
        let validations = self.validations.iter().map(|validation| &validation.expression);
        variables.chain(validations).chain([&self.guard])
    }
}

/// Nearly always one.
pub fn policies<'r>(group: &Group<'r>, break_glass: &Who, sensitive: &[Path]) -> Vec<Policy<'r>> {
    let variables = Variables::default();
    let (mut clauses, operations) = clauses(group, &variables);
    for clause in clauses.iter_mut().filter(|clause| !is_raw(clause.check)) {
        clause.is_broken = Expr::Variable(
            variables.define(&variable_words(clause.check), clause.is_broken.clone()),
        );
    }
    let is_exempt = any([
        text::is(break_glass, Names::Inline),
        is_exempt(group.target, group.door, &operations),
    ]);
    let complaints = clauses.into_iter().map(|clause| {
        let complaint = Complaint::new(clause.check, sensitive);
        (clause, complaint)
    });
    let parts = in_parts(complaints, &variables).into_iter();
    parts
        .map(|part| policy(part, &is_exempt, &variables, Operations(operations.0.clone())))
        .collect()
}

fn policy<'r>(
    part: Vec<(Clause<'r>, Complaint)>,
    is_exempt: &Expr,
    variables: &Variables,
    operations: Operations,
) -> Policy<'r> {
    let is_suspect = any(part.iter().map(|(clause, _)| clause.is_suspect.clone())).factored();
    let (raw, own): (Vec<_>, Vec<_>) =
        part.into_iter().partition(|(clause, _)| is_raw(clause.check));
    let mut expressions = Vec::new();
    let mut validations = Vec::new();
    let mut validate = |expression: Expr, message, message_expression: Option<Expr>| {
        validations.push(Validation {
            expression: print(&expression),
            message,
            message_expression: message_expression.as_ref().map(print),
        });
        expressions.push(expression);
        validations.len() - 1
    };
    match own.as_slice() {
        [] => {}
        [(clause, complaint)] => _ = validate(!clause.is_broken.clone(), complaint.text(), None),
        _ => {
            let denial = Denial {
                complaints: own
                    .iter()
                    .map(|(clause, complaint)| (&clause.is_broken, complaint))
                    .collect(),
            };
            let entries = Names::Variables(variables).define("violations", denial.entries());
            let fallback = "the request breaks a rule that protects this object".to_owned();
            validate(entries.size().equals(&literal(0)), fallback, Some(denial.message(&entries)));
        }
    }
    let clauses = own.into_iter().chain(raw).filter_map(|(clause, complaint)| {
        let evidence = match (&clause.check.demand, &clause.is_broken) {
            (Demand::Raw(raw), is_asked) => Evidence::Validation(validate(
                any([!is_asked.clone(), Expr::Raw(raw.expression.clone())]),
                complaint.text(),
                None,
            )),
            (_, Expr::Variable(name)) => Evidence::Variable(name.clone()),
            _ => return None,
        };
        Some((clause, evidence))
    });
    let clauses = clauses.collect_vec();
    Policy {
        operations,
        guard: print(&all([is_suspect, !is_exempt.clone()])),
        variables: variables.needed_by(&expressions),
        validations,
        clauses,
    }
}

fn in_parts<'r>(
    clauses: impl Iterator<Item = (Clause<'r>, Complaint)>,
    variables: &Variables,
) -> Vec<Vec<(Clause<'r>, Complaint)>> {
    /// What joins a clause to the others, and names it.
    const OVERHEAD: usize = 80;
    let mut parts: Vec<Vec<_>> = Vec::new();
    let mut used = [0; 3];
    let mut known = foldhash::HashSet::default();
    for (clause, complaint) in clauses {
        let needed = variables.needed_by([&clause.is_broken]);
        let (guard, message) = (print(&clause.is_suspect).len(), complaint.text().len() + OVERHEAD);
        let raw =
            if let Demand::Raw(raw) = &clause.check.demand { raw.expression.len() } else { 0 };
        let size = |known: &foldhash::HashSet<String>| {
            let added = needed
                .iter()
                .filter(|(name, _)| !known.contains(name))
                .map(|(_, text)| text.len() + OVERHEAD);
            [guard, message, guard + message + raw + added.sum::<usize>()]
        };
        let limits = [MOST_IN_EXPRESSION, MOST_IN_EXPRESSION, MOST_IN_POLICY];
        if parts.is_empty()
            || itertools::izip!(used, size(&known), limits)
                .any(|(used, size, limit)| used + size > limit)
        {
            parts.push(Vec::new());
            used = [0; 3];
            known.clear();
        }
        used.iter_mut().zip(size(&known)).for_each(|(used, size)| *used += size);
        known.extend(needed.into_iter().map(|(name, _)| name));
        parts
            .last_mut()
            .into_iter()
            .zip([(clause, complaint)])
            .for_each(|(part, one)| part.push(one));
    }
    parts
}

fn is_raw(check: &Check) -> bool {
    matches!(check.demand, Demand::Raw(_))
}

/// `changes userData`, from the last field and what is chosen in it.
fn variable_words(check: &Check) -> String {
    let verb = match &check.demand {
        Demand::Create(_) => "creates",
        Demand::Delete(_) => "deletes",
        Demand::Own(_) | Demand::Raw(_) => "changes",
        Demand::Values { .. } => "misuses",
        Demand::Reserved { .. } => "takes",
        Demand::Required(_) => "lacks",
        Demand::Exclusive(_) => "combines",
    };
    let steps = check.demand.paths().first().map_or(&[][..], |path| &path.steps);
    let words =
        steps.iter().skip(steps.len().saturating_sub(2)).map(|step| step.pattern().example(" "));
    let words = words
        .filter(|word| steps.len() == 1 || !["spec", "metadata"].contains(&word.as_str()))
        .join(" ");
    format!("{verb} {}", if steps.is_empty() { "object" } else { &words })
}
