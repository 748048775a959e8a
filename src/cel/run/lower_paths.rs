//! Lowering names, selects and indexes.

use cel::IdedExpr;

use super::build;
use super::lower::{Lowered, Lowering};
use super::operand::Operand;
use super::path::{Path, Qualifier, Usage, check_key};
use crate::cel::input::Input;
use crate::cel::syntax::{Kind, Node, Problem, Selection, operators};
use crate::cel::types::Type;

/// A path that may still grow.
struct Open {
    path: Path,
    arguments: Vec<IdedExpr>,
    /// Whether it gives an optional of its own making.
    is_optional: bool,
}

impl Open {
    fn new(root: impl Into<Lowered>, is_optional: bool, cost: u64) -> Self {
        let Lowered { operand: root, arguments } = root.into();
        let path =
            Path { root, opens_root: true, qualifiers: Vec::new(), cost, usage: Usage::Value };
        Self { path, arguments, is_optional }
    }

    /// Goes on from the value of an earlier part of the same path.
    fn resume(earlier: impl Into<Lowered>, is_optional: bool) -> Self {
        let mut open = Self::new(earlier, is_optional, 0);
        open.path.opens_root = is_optional;
        open
    }

    fn then(mut self, qualifier: Qualifier, selection: Selection) -> Self {
        self.path.qualifiers.push((qualifier, selection));
        self.is_optional |= selection == Selection::Optional;
        self
    }

    fn close(self) -> Lowered {
        let is_idle = self.path.qualifiers.is_empty() && self.path.cost == 0;
        let operand = if is_idle { self.path.root } else { Operand::Path(Box::new(self.path)) };
        Lowered { operand, arguments: self.arguments }
    }
}

impl Lowering {
    /// A path, or a conditional, which the server counts as one. `None` for any other node.
    pub fn path(&mut self, node: &Node, usage: Usage) -> Result<Option<Lowered>, Problem> {
        if let Some([condition, then, otherwise]) = conditional(node) {
            let condition = self.truth(condition)?;
            let usage = if usage == Usage::Start { usage } else { Usage::Part };
            let mut branch = |node| match self.path(node, usage)? {
                Some(path) => Ok(self.materialize(path)),
                None => self.expression(node),
            };
            let conditional = build::conditional(condition, branch(then)?, branch(otherwise)?);
            return Ok(Some(conditional.into()));
        }
        let root_cost = match &node.kind {
            Kind::Select { selection: Selection::Presence, .. } => 0,
            Kind::Input(_) | Kind::Local(_) | Kind::Select { .. } => 1,
            _ if index(node).is_some() => 1,
            _ => return Ok(None),
        };
        let mut open = self.open(node, if usage == Usage::Value { root_cost } else { 0 })?;
        open.path.usage = usage;
        Ok(Some(open.close()))
    }

    fn open(&mut self, node: &Node, cost: u64) -> Result<Open, Problem> {
        let is_optional = matches!(node.type_, Type::Optional(_));
        let rooted = |root: Lowered, cost| Open::new(root, is_optional, cost);
        if let Some((operand, key, selection)) = index(node) {
            let open = self.open(operand, cost)?;
            return self.index(open, key, selection);
        }
        Ok(match &node.kind {
            Kind::Input(input) => {
                self.read(*input);
                Open::new(Operand::Input(*input), false, cost)
            }
            Kind::Local(_) if matches!(node.type_, Type::Of(_)) => {
                let help = "a macro cannot bind a type unless it is wrapped in `dyn(…)`".to_owned();
                return Err(Problem::at(node.id, "reference to undefined type").help(Some(help)));
            }
            Kind::Local(local) => {
                let operand = if local.is_key { Operand::Key(0) } else { Operand::Argument(0) };
                let arguments = vec![build::name(&build::local(local.depth))];
                rooted(Lowered { operand, arguments }, cost)
            }
            Kind::Select { operand, field, selection } => {
                if let Kind::Input(Input::Variables) = operand.kind {
                    self.read(Input::Variables);
                    let mut open = Open::resume(Operand::Variable(field.clone()), false);
                    open.path.cost = cost;
                    return Ok(open.then(Qualifier::Variable, *selection));
                }
                let field = Qualifier::Constant(field.as_str().into());
                self.open(operand, cost)?.then(field, *selection)
            }
            _ => match self.path(node, Usage::Start)? {
                Some(conditional) => rooted(conditional, 0),
                None => rooted(self.node(node)?, cost),
            },
        })
    }

    fn read(&mut self, input: Input) {
        if !self.inputs.contains(&input) {
            self.inputs.push(input);
        }
    }

    fn index(&mut self, open: Open, key: &Node, selection: Selection) -> Result<Open, Problem> {
        let lowered = match self.path(key, Usage::Part)? {
            Some(path) => path,
            None => self.node(key)?,
        };
        if let Some(constant) = lowered.constant() {
            check_key(&constant, false).map_err(|cause| Problem::at(key.id, cause))?;
            return Ok(open.then(Qualifier::Constant(constant), selection));
        }
        let was_optional = open.is_optional;
        let opens_root = was_optional || (open.path.opens_root && open.path.qualifiers.is_empty());
        let from_json = is_read_from_json(key);
        // The index is evaluated only once the path has come this far.
        let is_lazy = lowered.arguments.iter().all(build::is_name) && lowered.has_room_for(1);
        let must_wait = was_optional && !is_lazy;
        let indexed = |lowering: &mut Self, root| {
            let (mut operands, arguments) = lowering.join(vec![root, lowered]);
            let (key, root) = (operands.remove(1), operands.remove(0));
            let open = Open::resume(Lowered { operand: root, arguments }, opens_root);
            open.then(Qualifier::Computed { key, from_json }, selection).close()
        };
        let indexed = if must_wait {
            let so_far = self.materialize(open.close());
            let present = indexed(self, build::name(build::HELD).into());
            let present = self.materialize(present);
            self.if_none(so_far, build::name(build::HELD), present).into()
        } else {
            indexed(self, open.close())
        };
        Ok(Open::resume(indexed, was_optional || selection == Selection::Optional))
    }
}

/// The parts of `operand[key]` or `operand[?key]`.
fn index(node: &Node) -> Option<(&Node, &Node, Selection)> {
    let Kind::Call(call) = &node.kind else {
        return None;
    };
    match (call.name.as_str(), call.arguments.as_slice()) {
        (operators::INDEX, [operand, key]) => Some((operand, key, Selection::Required)),
        (operators::OPT_INDEX, [operand, key]) => Some((operand, key, Selection::Optional)),
        _ => None,
    }
}

fn conditional(node: &Node) -> Option<&[Node; 3]> {
    match &node.kind {
        Kind::Call(call) if call.name == operators::CONDITIONAL => call.arguments.as_array(),
        _ => None,
    }
}

fn is_read_from_json(node: &Node) -> bool {
    match &node.kind {
        Kind::Input(input) => *input != Input::Variables,
        Kind::Select { operand, .. } => is_read_from_json(operand),
        _ => index(node).is_some_and(|(operand, ..)| is_read_from_json(operand)),
    }
}
