//! What a step works out in one go, since no decision of the interpreter's comes in between.

use super::call::Call;
use super::carried::{Evaluated, Frame};
use super::path::Path;
use crate::cel::failure::Failure;
use crate::cel::input::Input;
use crate::cel::value::Value;

#[derive(Debug)]
pub enum Operand {
    Constant(Value<'static>),
    Input(Input),
    Variable(String),
    /// The step's argument at this position.
    Argument(usize),
    /// The first of two names that a macro binds, from the round at this position.
    Key(usize),
    Path(Box<Path>),
    Call(Box<Call>),
    /// Fails unless it is a boolean.
    Truth(Box<Operand>),
}

impl Operand {
    pub fn value<'v>(
        &'v self,
        frame: &Frame<'v>,
        arguments: Evaluated<'_, '_, 'v>,
    ) -> Result<Value<'v>, Failure> {
        match self {
            Self::Constant(constant) => Ok(constant.lend()),
            Self::Input(input) => frame.inputs.get(*input),
            Self::Variable(name) => {
                let (value, cost) = frame.variables.read(name);
                frame.meter.charge_for_variable(cost);
                value
            }
            Self::Argument(position) => arguments.value(*position),
            Self::Key(position) => {
                arguments.item(*position)?.key.clone().ok_or_else(Failure::random_order)
            }
            Self::Path(path) => path.follow(frame, arguments),
            Self::Call(call) => call.make(frame, arguments),
            Self::Truth(operand) => match operand.value(frame, arguments)? {
                truth @ Value::Bool(_) => Ok(truth),
                _ => Err(Failure::no_such_overload()),
            },
        }
    }

    /// Gives its arguments their positions, from left to right, and returns its height.
    pub fn place(&mut self, positions: &mut impl Iterator<Item = usize>) -> usize {
        let parts = match self {
            Self::Constant(_) | Self::Input(_) | Self::Variable(_) => Vec::new(),
            Self::Argument(position) | Self::Key(position) => {
                *position = positions.next().unwrap_or(usize::MAX);
                Vec::new()
            }
            Self::Path(path) => path.operands().collect(),
            Self::Call(call) => call.operands.iter_mut().collect(),
            Self::Truth(operand) => vec![&mut **operand],
        };
        parts.into_iter().map(|part| part.place(positions)).max().unwrap_or(0) + 1
    }
}
