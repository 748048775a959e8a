//! Calling a function of the library.

use super::carried::Frame;
use super::path::Path;
use crate::cel::failure::Failure;
use crate::cel::library::cost::Cost;
use crate::cel::library::{Arguments, Overload};
use crate::cel::syntax::operators;
use crate::cel::value::{Text, Value};

/// With the receiver.
pub const MOST_ARGUMENTS: usize = 4;

#[derive(Debug)]
pub struct Call {
    /// Those that the checker left possible.
    pub overloads: Vec<&'static Overload>,
    pub cost: Cost,
    pub operands: Vec<Operand>,
}

/// Where an argument comes from.
#[derive(Debug)]
pub enum Operand {
    Constant(Value<'static>),
    /// The step's next argument.
    Evaluated,
    /// Followed within the call, which saves a step and boxing its value.
    Path(Path),
}

impl Call {
    pub fn make<'v>(
        &'v self,
        frame: &Frame<'v>,
        mut evaluated: impl Iterator<Item = Result<Value<'v>, Failure>>,
    ) -> Result<Value<'v>, Failure> {
        let mut values: [Value; MOST_ARGUMENTS] = Default::default();
        for (value, operand) in values.iter_mut().zip(&self.operands) {
            *value = match operand {
                Operand::Constant(constant) => constant.lend(),
                Operand::Evaluated => evaluated.next().ok_or_else(Failure::no_such_overload)??,
                Operand::Path(path) => path.follow(frame, &mut evaluated)?,
            };
        }
        let values = &values[..self.operands.len()];
        let result = dispatch(&self.overloads, values);
        frame.meter.charge((self.cost)(Arguments(values), result.as_ref().ok()));
        match values.iter().any(|value| matches!(value, Value::String(Text::Shuffled(_)))) {
            true => self.after_shuffled_text(result),
            false => result,
        }
    }

    /// Such text may go into a message, but nothing may be decided by what it says.
    fn after_shuffled_text<'v>(
        &self,
        result: Result<Value<'v>, Failure>,
    ) -> Result<Value<'v>, Failure> {
        let name = self.overloads.first().map_or("", |overload| overload.name);
        match result? {
            Value::String(text) => Ok(Value::text(&text, true)),
            value @ (Value::Optional(_) | Value::Type(_)) => Ok(value),
            value if matches!(name, "size" | operators::EQUALS | operators::NOT_EQUALS) => {
                Ok(value)
            }
            _ => Err(Failure::random_order()),
        }
    }
}

/// Runs the first overload that takes these values.
pub fn dispatch<'v>(overloads: &[&Overload], values: &[Value<'v>]) -> Result<Value<'v>, Failure> {
    match overloads.iter().find(|overload| overload.takes(values)) {
        Some(overload) => (overload.run)(Arguments(values)),
        None => {
            let name = overloads.first().map_or("", |overload| overload.name);
            Err(Arguments(values).misfit(name))
        }
    }
}
