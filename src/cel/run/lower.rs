//! From the checked tree to a plan.
//!
//! It folds the constants that the server folds and no others, since they cost nothing there, and
//! an error in one makes the server refuse the policy.

use std::sync::Arc;

use cel::IdedExpr;
use itertools::Itertools;

use super::call::{Call, dispatch};
use super::step::{Aggregate, Step};
use super::{Plan, build};
use crate::cel::failure::Failure;
use crate::cel::go::regexp::Pattern;
use crate::cel::input::Input;
use crate::cel::library::{conversions, cost};
use crate::cel::syntax::{self, Entry, Kind, Macro, Node, Problem, Selection, operators};
use crate::cel::types::Type;
use crate::cel::value::Value;
use crate::cel::version::KubernetesVersion;

pub fn lower(tree: &Node, version: KubernetesVersion) -> Result<Plan, Problem> {
    let mut lowering = Lowering {
        version,
        steps: Vec::new(),
        inputs: Vec::new(),
        depth: 0,
    };
    let expression = match logical_operator(tree) {
        Some(operator) => lowering.chain(tree, operator, true)?,
        None => lowering.expression(tree)?,
    };
    Ok(Plan {
        height: build::height(&expression),
        expression,
        steps: lowering.steps,
        inputs: lowering.inputs,
    })
}

pub struct Lowering {
    version: KubernetesVersion,
    steps: Vec<Step>,
    pub inputs: Vec<Input>,
    /// The number of enclosing macros.
    pub depth: usize,
}

pub enum Lowered {
    Constant(Value<'static>),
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
            Lowered::Expression(expression) => expression,
        }
    }

    pub fn node(&mut self, node: &Node) -> Result<Lowered, Problem> {
        match &node.kind {
            Kind::Literal(value) => Ok(Lowered::Constant(value.clone())),
            Kind::List(entries) => self.aggregate(entries, false),
            Kind::Map(entries) => self.aggregate(entries, true),
            Kind::Loop(loop_) => self.macro_(loop_).map(Lowered::Expression),
            Kind::Call(call) if !Self::is_path(node) => match logical_operator(node) {
                Some(operator) => {
                    let chain = self.chain(node, operator, true)?;
                    Ok(Lowered::Expression(self.absorbing(chain, 0)))
                }
                None => self.call(node.id, call),
            },
            _ => self.path(node, true).map(Lowered::Expression),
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

    /// Forgets the failures that the expression absorbs.
    pub fn absorbing(&mut self, expression: IdedExpr, cost: u64) -> IdedExpr {
        let mark = self.step(Step::Mark, []);
        self.step(Step::Absorb { cost }, [mark, expression])
    }

    /// Part of a run of one logical operator. Whatever the run absorbs is forgotten at its end, so
    /// its last operand may share that step.
    fn chain(&mut self, node: &Node, operator: &str, is_last: bool) -> Result<IdedExpr, Problem> {
        if let Kind::Call(call) = &node.kind
            && let [left, right] = call.arguments.as_slice()
            && let Some(inner) = logical_operator(node)
            && (inner == operator || is_last)
        {
            let operands = [
                self.chain(left, inner, false)?,
                self.chain(right, inner, is_last)?,
            ];
            return Ok(build::call(inner, operands));
        }
        self.truth(node)
    }

    fn aggregate(&mut self, entries: &[Entry], is_map: bool) -> Result<Lowered, Problem> {
        let optional = entries.iter().map(|entry| entry.optional).collect();
        let aggregate = Aggregate { is_map, optional };
        let lowered: Vec<_> = entries
            .iter()
            .map(|entry| self.node(&entry.node))
            .try_collect()?;
        if let Some(constants) = lowered.iter().map(Lowered::constant).collect()
            && let Ok(value) = aggregate.build(constants)
        {
            return Ok(Lowered::Constant(value));
        }
        let entries = lowered.into_iter().map(|entry| self.materialize(entry));
        let entries = build::list(entries.collect());
        Ok(Lowered::Expression(
            self.step(Step::Aggregate(aggregate), [entries]),
        ))
    }

    fn call(&mut self, id: u64, call: &syntax::Call) -> Result<Lowered, Problem> {
        let name = call.name.as_str();
        if let (operators::CONDITIONAL, [condition, then, otherwise]) = (name, &call.arguments[..])
        {
            let condition = self.truth(condition)?;
            let (then, otherwise) = (self.branch(then)?, self.branch(otherwise)?);
            return Ok(Lowered::Expression(build::conditional(
                condition, then, otherwise,
            )));
        }
        let mut arguments: Vec<_> = call
            .arguments
            .iter()
            .map(|one| self.node(one))
            .try_collect()?;
        let mut cost = cost::of(&call.overloads, self.version);
        let refusal = |index: usize, cause: String| {
            let place = call.arguments.get(index).map_or(id, |argument| argument.id);
            Problem::at(place, format!("invalid {name} argument")).help(Some(cause))
        };
        match (name, arguments.as_mut_slice()) {
            (_, [Lowered::Constant(value)]) if conversions::is_conversion(name) => {
                match dispatch(&call.overloads, std::slice::from_ref(value)) {
                    Ok(converted) => return Ok(Lowered::Constant(converted)),
                    Err(Failure::Error(cause)) => return Err(refusal(0, cause)),
                    Err(Failure::Unsupported(_)) => {}
                }
            }
            ("matches" | "find" | "findAll", [text, pattern, ..]) => {
                // The server takes the first argument of the function `matches` for a pattern too.
                if let (false, Some(Value::String(source))) = (call.is_method, text.constant()) {
                    Pattern::new(&source).map_err(|cause| refusal(0, cause))?;
                }
                if let Some(Value::String(source)) = pattern.constant() {
                    let compiled = Pattern::new(&source).map_err(|cause| refusal(1, cause))?;
                    *pattern = Lowered::Constant(Value::Pattern(Arc::new(compiled)));
                }
            }
            (operators::IN, [_, Lowered::Constant(Value::List(list))])
                if call.overloads.len() == 1 =>
            {
                if list.is_empty() {
                    return Ok(Lowered::Constant(false.into()));
                }
                // The server makes a hash set of such a list.
                let is_hashed = |item: Value| {
                    matches!(item, Value::String(_) | Value::Bool(_)) || item.as_double().is_some()
                };
                if list.iter().all(is_hashed) {
                    cost = cost::nothing;
                }
            }
            ("or" | "orValue", [_, Lowered::Expression(_)]) => {
                return Ok(Lowered::Expression(
                    self.lazy_or(arguments, name == "orValue"),
                ));
            }
            _ => {}
        }
        let constants = arguments.iter().map(Lowered::constant).collect();
        let evaluated = arguments.into_iter().filter_map(|argument| match argument {
            Lowered::Expression(expression) => Some(expression),
            Lowered::Constant(_) => None,
        });
        let call = Call {
            overloads: call.overloads.clone(),
            cost,
            constants,
        };
        Ok(Lowered::Expression(self.step(Step::Call(call), evaluated)))
    }

    /// In a branch of a conditional, a path's root costs nothing.
    fn branch(&mut self, node: &Node) -> Result<IdedExpr, Problem> {
        match Self::is_path(node) {
            true => self.path(node, false),
            false => self.expression(node),
        }
    }

    /// `or` and `orValue`, whose argument is evaluated only if it is needed.
    fn lazy_or(&mut self, arguments: Vec<Lowered>, unwraps: bool) -> IdedExpr {
        let mut arguments = arguments.into_iter().map(|one| self.materialize(one));
        let (optional, fallback) = arguments.next_tuple().unwrap_or_default();
        let present = match unwraps {
            true => self.step(Step::Unwrap, [build::name(build::HELD)]),
            false => build::name(build::HELD),
        };
        self.if_none(optional, fallback, present)
    }

    /// Both branches can read the optional as `HELD`.
    pub fn if_none(&mut self, optional: IdedExpr, then: IdedExpr, otherwise: IdedExpr) -> IdedExpr {
        let is_none = self.step(Step::IsNone, [build::name(build::HELD)]);
        build::bind(
            build::HELD,
            optional,
            build::conditional(is_none, then, otherwise),
        )
    }
}

impl Lowered {
    pub fn constant(&self) -> Option<Value<'static>> {
        match self {
            Self::Constant(value) => Some(value.clone()),
            Self::Expression(_) => None,
        }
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
