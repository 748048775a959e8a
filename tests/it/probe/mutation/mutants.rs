//! Every small way of breaking a policy.

use fieldfence::cel::{Form, Term};
use itertools::Itertools;
use serde_json::Value;

/// One change to a policy.
pub struct Mutant {
    pub kind: Kind,
    /// A JSON pointer to the part of the policy that changes.
    pub pointer: String,
    /// What the expression there becomes. With none, the part is dropped.
    pub expression: Option<Term>,
    pub words: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    DropClause,
    /// Of a list in an expression, such as a key that is passed over or a check that is reported.
    DropItem,
    DropOperation,
    DropPrincipal,
    /// A resource or a subresource.
    DropResource,
    FlipOperator,
    /// `object` and `oldObject`, or two names that stand for a part of each.
    SwapObjects,
}

const OPPOSITES: [(&str, &str); 3] = [("==", "!="), ("<", ">="), (">", "<=")];

pub fn all(policy: &Value) -> Vec<Mutant> {
    let rules = items(policy, "/spec/matchConstraints/resourceRules");
    let in_rules = |key| rules.iter().flat_map(move |rule| items(policy, &format!("{rule}/{key}")));
    let parts = itertools::chain!(
        rules.iter().cloned().chain(in_rules("resources")).map(|one| (Kind::DropResource, one)),
        in_rules("operations").map(|one| (Kind::DropOperation, one)),
        items(policy, "/spec/matchConditions").into_iter().map(|one| (Kind::DropClause, one)),
    );
    let drops = parts.map(|(kind, pointer)| Mutant {
        words: format!("without {:.80}", policy.pointer(&pointer).unwrap().to_string()),
        expression: None,
        kind,
        pointer,
    });
    let edits = expressions(policy).flat_map(|(pointer, original)| {
        let edits = edits(&original).into_iter().unique_by(|(_, term, _)| term.clone());
        edits.map(move |(kind, term, words)| Mutant {
            kind,
            pointer: pointer.clone(),
            expression: Some(term),
            words,
        })
    });
    drops.chain(edits).collect()
}

/// Each after its pointer. Variables come first.
pub fn expressions(policy: &Value) -> impl Iterator<Item = (String, Term)> {
    let lists = ["/spec/variables", "/spec/matchConditions", "/spec/validations"];
    lists.into_iter().flat_map(|list| items(policy, list)).map(|pointer| {
        let text = policy.pointer(&pointer).unwrap()["expression"].as_str().unwrap();
        (pointer, Term::parse(text).unwrap())
    })
}

/// The policy with another expression at `pointer`, or without what is there.
pub fn changed(policy: &Value, pointer: &str, expression: Option<&Term>) -> Value {
    let (mut policy, (list, index)) = (policy.clone(), pointer.rsplit_once('/').unwrap());
    let (list, index) = (policy.pointer_mut(list).unwrap(), index.parse::<usize>().unwrap());
    match expression {
        Some(term) => list[index]["expression"] = term.to_string().into(),
        None => drop(list.as_array_mut().unwrap().remove(index)),
    }
    policy
}

fn items(policy: &Value, list: &str) -> Vec<String> {
    let length = policy.pointer(list).and_then(Value::as_array).map_or(0, Vec::len);
    (0..length).map(|index| format!("{list}/{index}")).collect()
}

/// Copies of `term` with one change each, at any depth, and that change in words.
fn edits(term: &Term) -> Vec<(Kind, Term, String)> {
    let mut edits = Vec::from_iter(drops(term).chain(flip(term)).chain(swap(term)));
    let text = term.to_string();
    for (index, operand) in term.operands.iter().enumerate() {
        for (kind, operand, mut words) in self::edits(operand) {
            if !words.contains(" IN ") && text.len() > 50 {
                words += &format!(" IN {text:.200}");
            }
            let mut edited = term.clone();
            edited.operands[index] = operand;
            edits.push((kind, edited, words));
        }
    }
    edits
}

fn drops(term: &Term) -> impl Iterator<Item = (Kind, Term, String)> {
    let is_series = matches!(term.form, Form::And | Form::Or | Form::List);
    // The numbers in a list only count the turns of a loop.
    let is_number = |operand: &Term| operand.to_string().parse::<u32>().is_ok();
    let operands =
        term.operands.iter().enumerate().filter(move |(_, one)| is_series && !is_number(one));
    operands.map(|(index, operand)| {
        let (mut rest, text) = (term.clone(), operand.to_string());
        rest.operands.remove(index);
        let is_about = |signs: &[&str]| {
            !matches!(operand.form, Form::And | Form::Or)
                && signs.iter().any(|sign| text.contains(sign))
        };
        let kind = match term.form {
            _ if is_about(&["userInfo", "variables.is", "'system:"]) => Kind::DropPrincipal,
            _ if is_about(&["'CREATE'", "'UPDATE'", "'DELETE'"]) => Kind::DropOperation,
            Form::List => Kind::DropItem,
            _ => Kind::DropClause,
        };
        (kind, rest, format!("without {text:.120}"))
    })
}

fn flip(term: &Term) -> Option<(Kind, Term, String)> {
    let with = |form| Term::new(form, term.operands.clone());
    let (flipped, words) = match &term.form {
        Form::And => (with(Form::Or), "&&"),
        Form::Or => (with(Form::And), "||"),
        Form::Not => (term.operands[0].clone(), "!"),
        Form::Binary(sign) if sign == "in" => (Term::new(Form::Not, [term.clone()]), "in"),
        Form::Binary(sign) => (with(Form::Binary(other(sign, &OPPOSITES)?.into())), sign.as_str()),
        Form::Macro { name, variables } => {
            let opposite = other(name, &[("all", "exists")])?;
            (with(Form::Macro { name: opposite, variables: variables.clone() }), *name)
        }
        _ => return None,
    };
    Some((Kind::FlipOperator, flipped, format!("flips {words} of {:.120}", term.to_string())))
}

fn swap(term: &Term) -> Option<(Kind, Term, String)> {
    let opposite = |name: &str| match other(name, &[("object", "oldObject"), ("before", "after")]) {
        Some(opposite) => Some(opposite.to_owned()),
        None => Some(other(name.get(..3)?, &[("old", "new")])?.to_owned() + &name[3..]),
    };
    let form = match &term.form {
        Form::Name(name) => Form::Name(opposite(name)?),
        Form::Field(name) => Form::Field(opposite(name)?),
        _ => return None,
    };
    Some((Kind::SwapObjects, Term::new(form, term.operands.clone()), format!("swaps {term}")))
}

fn other(one: &str, pairs: &[(&'static str, &'static str)]) -> Option<&'static str> {
    let mut both_ways = pairs.iter().flat_map(|&(left, right)| [(left, right), (right, left)]);
    both_ways.find(|(from, _)| *from == one).map(|(_, to)| to)
}
