//! From the checked tree to a plan.
//!
//! It folds the constants that the server folds and no others, since they cost nothing there, and
//! an error in one makes the server refuse the policy.

use cel::IdedExpr;
use itertools::Itertools;

use super::path::{Path, Usage};
use super::step::{Aggregate, Step};
use super::{Plan, build};

use crate::cel::input::Input;

use crate::cel::syntax::{Entry, Kind, Macro, Node, Problem, Selection, operators};
use crate::cel::types::Type;
use crate::cel::value::Value;
use crate::cel::version::KubernetesVersion;

pub fn lower(tree: &Node, version: KubernetesVersion) -> Result<Plan, Problem> {
    let mut lowering = Lowering { version, steps: Vec::new(), inputs: Vec::new(), depth: 0 };
    let expression = lowering.last(tree)?;
    Ok(Plan {
        height: build::height(&expression),
        expression,
        steps: lowering.steps,
        inputs: lowering.inputs,
    })
}

pub struct Lowering {
    pub version: KubernetesVersion,
    steps: Vec<Step>,
    pub inputs: Vec<Input>,
    /// The number of enclosing macros.
    pub depth: usize,
}

pub enum Lowered {
    Constant(Value<'static>),
    /// With its root, unless that is an input.
    Path(Path, Option<IdedExpr>),
    Expression(IdedExpr),
}

impl Lowering {
    pub fn step(&mut self, step: Step, arguments: impl IntoIterator<Item = IdedExpr>) -> IdedExpr {
        self.steps.push(step);
        build::step(self.steps.len() - 1, arguments)
    }

    pub fn expression(&mut self, node: &Node) -> Result<IdedExpr, Problem> {
        let lowered = self.node(node)?;
        Ok(self.materialize(lowered))
    }

    pub fn materialize(&mut self, lowered: Lowered) -> IdedExpr {
        match lowered {
            Lowered::Constant(Value::Bool(truth)) => build::boolean(truth),
            Lowered::Constant(value) => self.step(Step::Constant(value), []),
            Lowered::Path(path, root) => self.step(Step::Path(path), root),
            Lowered::Expression(expression) => expression,
        }
    }

    pub fn node(&mut self, node: &Node) -> Result<Lowered, Problem> {
        if let Some(path) = self.path(node, Usage::Value)? {
            return Ok(path);
        }
        if absorbs(node) {
            let (mark, absorbing) = (self.step(Step::Mark, []), self.last(node)?);
            return Ok(Lowered::Expression(self.step(Step::Absorb, [mark, absorbing])));
        }
        match &node.kind {
            Kind::Literal(value) => Ok(Lowered::Constant(value.clone())),
            Kind::List(entries) => self.aggregate(entries, false),
            Kind::Map(entries) => self.aggregate(entries, true),
            Kind::Loop(loop_) => self.macro_(loop_).map(Lowered::Expression),
            Kind::Call(call) => self.call(call),
            _ => Err(Problem::at(node.id, "undeclared reference")),
        }
    }

    /// An expression that gives a boolean or fails.
    pub fn truth(&mut self, node: &Node) -> Result<IdedExpr, Problem> {
        let expression = self.expression(node)?;
        let is_boolean = match &node.kind {
            Kind::Literal(_) => true,
            Kind::Select { selection, .. } => *selection == Selection::Presence,
            Kind::Call(call) => call.overloads.iter().all(|one| one.result == Type::Bool),
            Kind::Loop(loop_) => loop_.macro_ != Macro::OptFlatMap,
            _ => false,
        };
        Ok(match is_boolean {
            true => expression,
            false => self.step(Step::Truth, [expression]),
        })
    }

    /// An expression after which absorbed failures are forgotten anyway, so that it need not.
    fn last(&mut self, node: &Node) -> Result<IdedExpr, Problem> {
        match (&node.kind, logical_operator(node)) {
            (_, Some(operator)) => self.chain(node, operator, true),
            (Kind::Loop(loop_), _) => self.macro_(loop_),
            _ => self.expression(node),
        }
    }

    /// Part of a run of one logical operator, in which to absorb a failure is to end the run.
    fn chain(&mut self, node: &Node, operator: &str, is_last: bool) -> Result<IdedExpr, Problem> {
        if let Kind::Call(call) = &node.kind
            && let [left, right] = call.arguments.as_slice()
            && call.name == operator
        {
            let operands =
                [self.chain(left, operator, false)?, self.chain(right, operator, is_last)?];
            return Ok(build::call(operator, operands));
        }
        match is_last && absorbs(node) {
            true => self.last(node),
            false => self.truth(node),
        }
    }

    fn aggregate(&mut self, entries: &[Entry], is_map: bool) -> Result<Lowered, Problem> {
        let optional = entries.iter().map(|entry| entry.optional).collect();
        let aggregate = Aggregate { is_map, optional };
        let lowered: Vec<_> = entries.iter().map(|entry| self.node(&entry.node)).try_collect()?;
        if let Some(constants) = lowered.iter().map(Lowered::constant).collect()
            && let Ok(value) = aggregate.build(constants)
        {
            return Ok(Lowered::Constant(value));
        }
        let entries = lowered.into_iter().map(|entry| self.materialize(entry));
        let entries = build::list(entries.collect());
        Ok(Lowered::Expression(self.step(Step::Aggregate(aggregate), [entries])))
    }

    /// Both branches can read the optional as `HELD`.
    pub fn if_none(&mut self, optional: IdedExpr, then: IdedExpr, otherwise: IdedExpr) -> IdedExpr {
        let is_none = self.step(Step::IsNone, [build::name(build::HELD)]);
        build::bind(build::HELD, optional, build::conditional(is_none, then, otherwise))
    }
}

impl Lowered {
    pub fn constant(&self) -> Option<Value<'static>> {
        match self {
            Self::Constant(value) => Some(value.clone()),
            Self::Path(..) | Self::Expression(_) => None,
        }
    }
}

/// Whether it can have a value though one of its parts fails.
fn absorbs(node: &Node) -> bool {
    match &node.kind {
        Kind::Loop(loop_) => matches!(loop_.macro_, Macro::All | Macro::Exists),
        _ => logical_operator(node).is_some(),
    }
}

fn logical_operator(node: &Node) -> Option<&'static str> {
    let Kind::Call(call) = &node.kind else {
        return None;
    };
    [operators::LOGICAL_AND, operators::LOGICAL_OR]
        .into_iter()
        .find(|operator| call.name == *operator)
}
