//! Every small way of breaking a policy.

use std::ops::Range;

use itertools::Itertools;
use regex::Regex;
use serde_json::Value;

/// One change to a policy.
pub struct Mutant {
    pointer: String,
    change: Change,
}

enum Change {
    /// Of a list.
    Drop(usize),
    /// In an expression.
    Replace(Range<usize>, &'static str),
}

pub fn all(policy: &Value) -> Vec<Mutant> {
    let length =
        |pointer: &str| policy.pointer(pointer).and_then(Value::as_array).map_or(0, Vec::len);
    let rules = "/spec/matchConstraints/resourceRules";
    let in_rules = (0..length(rules)).cartesian_product(["operations", "resources"]);
    let lists =
        in_rules.map(|(index, key)| format!("{rules}/{index}/{key}")).chain([rules.to_owned()]);
    let drops = lists
        .flat_map(|list| (0..length(&list)).map(move |index| (list.clone(), Change::Drop(index))));

    let expressions = ["matchConditions", "variables", "validations"].into_iter().flat_map(|key| {
        (0..length(&format!("/spec/{key}")))
            .map(move |index| format!("/spec/{key}/{index}/expression"))
    });
    let edits = expressions.flat_map(|pointer| {
        let changes = changes(policy.pointer(&pointer).unwrap().as_str().unwrap());
        changes.into_iter().map(move |change| (pointer.clone(), change))
    });
    drops.chain(edits).map(|(pointer, change)| Mutant { pointer, change }).collect()
}

impl Mutant {
    pub fn of(&self, policy: &Value) -> Value {
        let mut policy = policy.clone();
        match (&self.change, policy.pointer_mut(&self.pointer).unwrap()) {
            (Change::Drop(index), Value::Array(list)) => drop(list.remove(*index)),
            (Change::Replace(range, with), Value::String(text)) => {
                text.replace_range(range.clone(), with)
            }
            _ => panic!("{} is of another type", self.pointer),
        }
        policy
    }

    pub fn describe(&self, policy: &Value) -> String {
        let (name, old) = (&policy["metadata"]["name"], policy.pointer(&self.pointer).unwrap());
        let change = match &self.change {
            Change::Drop(index) => format!("without {}", old[index]),
            Change::Replace(range, with) => {
                let text = old.as_str().unwrap();
                let (before, after) =
                    (&text[range.start.saturating_sub(90)..range.start], &text[range.end..]);
                format!("{before}⟦{:.160} → {with}⟧{after:.60}", &text[range.clone()])
            }
        };
        format!("{name} {}: {}", self.pointer, change.split_whitespace().join(" "))
    }
}

fn changes(expression: &str) -> Vec<Change> {
    let token = Regex::new(r"'(\\.|[^'\\])*'|[.\[]\?|\w+|&&|\|\||[=!<]=|\S").unwrap();
    let mut changes = Vec::new();
    // For each open bracket, where the operand that is being read starts, and the operator before it.
    let mut operands = vec![(0, None)];
    for found in token.find_iter(expression) {
        let (text, Range { start, end }) = (found.as_str(), found.range());
        let flipped = match text {
            "==" => Some("!="),
            "!=" => Some("=="),
            "&&" => Some("||"),
            "||" => Some("&&"),
            "<" => Some(">="),
            "!" => Some(""),
            "object" => Some("oldObject"),
            "oldObject" => Some("object"),
            _ => None,
        };
        changes.extend(flipped.map(|with| Change::Replace(start..end, with)));
        if text.starts_with('\'') && expression[end..].starts_with(',') {
            changes.push(Change::Replace(start..end + 1, ""));
        } else if text.starts_with('\'') && expression[..start].trim_end().ends_with(',') {
            changes.push(Change::Replace(expression[..start].trim_end().len() - 1..end, ""));
        }
        let innermost = operands.last_mut().unwrap();
        match text {
            "(" | "[" | "[?" | "{" => operands.push((end, None)),
            "&&" | "||" => {
                changes.push(Change::Replace(innermost.0..end, ""));
                *innermost = (end, Some(start));
            }
            ")" | "]" | "}" | "," | "?" | ":" => {
                changes.extend(innermost.1.map(|operator| Change::Replace(operator..start, "")));
                *innermost = (end, None);
                if ")]}".contains(text) {
                    operands.pop();
                }
            }
            _ => {}
        }
    }
    changes.extend(operands[0].1.map(|operator| Change::Replace(operator..expression.len(), "")));
    changes
}
