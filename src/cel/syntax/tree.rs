//! An expression as it was written. The checker fills in names, types and overloads.

use crate::cel::input::Input;
use crate::cel::library::Overload;
use crate::cel::types::Type;
use crate::cel::value::Value;

pub struct Node {
    /// The parser's number for it, from which its place in the text can be found.
    pub id: u64,
    pub kind: Kind,
    pub type_: Type,
}

pub enum Kind {
    Literal(Value<'static>),
    /// The checker replaces it with an input, a local or a type's literal.
    Name(String),
    Input(Input),
    Local(Local),
    Select {
        operand: Box<Node>,
        field: String,
        selection: Selection,
    },
    Call(Call),
    List(Vec<Entry>),
    /// Keys and values by turns.
    Map(Vec<Entry>),
    Loop(Box<Loop>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    /// `a.b`
    Required,
    /// `a.?b`
    Optional,
    /// `has(a.b)`
    Presence,
}

/// A name that a macro binds.
#[derive(Clone, Copy)]
pub struct Local {
    /// How many macros enclose the one that binds it.
    pub depth: usize,
    /// Whether it is the first of two names.
    pub is_key: bool,
}

/// Operators are calls too.
pub struct Call {
    pub name: String,
    /// Whether the first argument stood before a dot.
    pub is_method: bool,
    pub arguments: Vec<Node>,
    /// Those that the arguments' types leave possible.
    pub overloads: Vec<&'static Overload>,
}

pub struct Entry {
    pub node: Node,
    /// Marked with `?`, and left out if it is `optional.none()`.
    pub optional: bool,
}

/// `range.macro(key, name, filter, body)`
pub struct Loop {
    pub macro_: Macro,
    pub range: Node,
    pub key: Option<String>,
    pub name: String,
    pub filter: Option<Node>,
    pub body: Node,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Macro {
    All,
    Exists,
    /// The predicate is the filter.
    ExistsOne,
    /// `map`, `filter` and `transformList`.
    List,
    TransformMap,
    TransformMapEntry,
    OptMap,
    OptFlatMap,
}

impl Node {
    pub fn children(&mut self) -> Vec<&mut Self> {
        match &mut self.kind {
            Kind::Literal(_) | Kind::Name(_) | Kind::Input(_) | Kind::Local(_) => Vec::new(),
            Kind::Select { operand, .. } => vec![operand],
            Kind::Call(call) => call.arguments.iter_mut().collect(),
            Kind::List(entries) | Kind::Map(entries) => {
                entries.iter_mut().map(|entry| &mut entry.node).collect()
            }
            Kind::Loop(loop_) => {
                [&mut loop_.range, &mut loop_.body].into_iter().chain(&mut loop_.filter).collect()
            }
        }
    }

    /// `a.b.c`, if that is all it is.
    pub fn dotted_name(&self) -> Option<String> {
        match &self.kind {
            Kind::Name(name) => Some(name.clone()),
            Kind::Select { operand, field, selection: Selection::Required } => {
                Some(operand.dotted_name()? + "." + field)
            }
            _ => None,
        }
    }
}
