//! Calling a function of the library.

use super::meter::Meter;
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
    /// One for each argument, and `None` for those that the interpreter evaluates.
    pub constants: Vec<Option<Value<'static>>>,
}

impl Call {
    pub fn make<'v>(
        &'v self,
        meter: &Meter,
        mut evaluated: impl Iterator<Item = Result<Value<'v>, Failure>>,
    ) -> Result<Value<'v>, Failure> {
        let mut values: [Value; MOST_ARGUMENTS] = Default::default();
        for (value, constant) in values.iter_mut().zip(&self.constants) {
            *value = match constant {
                Some(constant) => constant.lend(),
                None => evaluated.next().ok_or_else(Failure::no_such_overload)??,
            };
        }
        let values = &values[..self.constants.len()];
        let result = dispatch(&self.overloads, values);
        meter.charge((self.cost)(Arguments(values), result.as_ref().ok()));
        match values
            .iter()
            .any(|value| matches!(value, Value::String(Text::Shuffled(_))))
        {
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
