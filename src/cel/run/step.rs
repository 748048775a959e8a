//! What happens between the interpreter's decisions, and what it costs.

use std::collections::BTreeMap;

use cel::common::types::CelList;
use cel::common::value::{CowVal, Val};
use itertools::Itertools;

use super::call::Call;
use super::carried::{Carried, Frame, Item, carry, item_of, value_of};
use super::loops::{self, Collection};
use super::path::Path;
use crate::cel::failure::Failure;
use crate::cel::value::{Extent, Key, Value};

pub const LIST_COST: u64 = 10;
const MAP_COST: u64 = 30;

/// Each is described with the arguments that it takes.
#[derive(Debug)]
pub enum Step {
    /// `()`
    Constant(Value<'static>),
    /// `(root, index)`, each unless the path holds it.
    Path(Path),
    /// `(arguments that are not constant…)`
    Call(Call),
    /// `([entries…])`
    Aggregate(Aggregate),
    /// `(value)` fails unless it is a boolean.
    Truth,
    /// `()` gives a mark that tells the failures so far from those to come.
    Mark,
    /// `(mark, value)` forgets the failures that were absorbed on the way to the value.
    Absorb,
    /// `(value)`: whether it is `optional.none()`.
    IsNone,
    /// `(value)` gives what an optional holds, and anything else as it is.
    Unwrap,
    /// `()` gives the cost so far.
    Spent,
    /// `(spent, optional)` charges for the receiver of `optMap`, which the server evaluates again
    /// if it has a value.
    Receiver,
    /// `(range)` gives the crate's list of the items to bind.
    Items { two_names: bool },
    /// `(item)` gives the first of two names.
    Key,
    /// `(accumulator)`: whether `all` or `exists` goes on.
    Undecided { decisive: bool },
    /// `(mark, passed or failed)`: whether an item passed a filter. A failure waits for `Collect`.
    Filter,
    /// `(item, value)` gives the item with that value.
    Yield { cost: u64 },
    /// `(mark, [items…])`
    Collect(Collection),
}

/// A list or map literal.
#[derive(Debug)]
pub struct Aggregate {
    pub is_map: bool,
    /// Which entries are marked with `?`. A map has its keys and values by turns.
    pub optional: Vec<bool>,
}

impl Step {
    pub fn take<'b, 'v>(
        &'v self,
        frame: &Frame<'v>,
        arguments: &[CowVal<'b, 'v>],
    ) -> Result<CowVal<'b, 'v>, Failure> {
        let meter = &frame.meter;
        let argument = |index: usize| match arguments.get(index) {
            Some(argument) => Ok(&**argument),
            None => Err(Failure::no_such_overload()),
        };
        let value = |index| value_of(argument(index)?);
        let number = |index| match value(index)? {
            Value::Uint(number) => Ok(number),
            _ => Err(Failure::no_such_overload()),
        };
        let values = arguments.iter().map(|argument| value_of(&**argument));
        let result = match self {
            Self::Constant(constant) => constant.lend(),
            Self::Path(path) => path.follow(frame, values)?,
            Self::Call(call) => call.make(frame, values)?,
            Self::Aggregate(aggregate) => {
                meter.charge(if aggregate.is_map { MAP_COST } else { LIST_COST });
                let entries = elements(argument(0)?).map(value_of);
                aggregate.build(entries.try_collect()?)?
            }
            Self::Truth => match value(0)? {
                truth @ Value::Bool(_) => truth,
                _ => return Err(Failure::no_such_overload()),
            },
            Self::Mark => Value::Uint(meter.mark() as u64),
            Self::Absorb => {
                meter.take_first(number(0)? as usize);
                value(1)?
            }
            Self::IsNone => matches!(value(0)?, Value::Optional(None)).into(),
            Self::Unwrap => match value(0)? {
                Value::Optional(Some(inner)) => (*inner).clone(),
                other => other,
            },
            Self::Spent => Value::Uint(meter.cost()),
            Self::Receiver => loops::receiver(meter, number(0)?, value(1)?)?,
            Self::Items { two_names } => {
                let items = loops::items(&value(0)?, *two_names)?;
                // For reading the accumulator at the end.
                meter.charge(1);
                let boxed = |item| Box::new(Carried::Item(item)) as Box<dyn Val>;
                let items: Vec<_> = items.into_iter().map(boxed).collect();
                return Ok(CowVal::owned(CelList::from(items)));
            }
            Self::Key => {
                let key = item_of(argument(0)?)?.key.clone();
                key.ok_or_else(Failure::random_order)?
            }
            Self::Undecided { decisive } => {
                loops::is_undecided(meter, &value(0)?, *decisive).into()
            }
            Self::Filter => match meter.take_first(number(0)? as usize) {
                Some(failure) => {
                    meter.fail(failure);
                    false.into()
                }
                None => value(1)?,
            },
            Self::Yield { cost } => {
                meter.charge(*cost);
                let item = Item { value: value(1)?, ..item_of(argument(0)?)?.clone() };
                return Ok(CowVal::owned(Carried::Item(item)));
            }
            Self::Collect(collection) => {
                if let Some(failure) = meter.take_last(number(0)? as usize) {
                    return Err(failure);
                }
                let items: Vec<_> = elements(argument(1)?).map(item_of).try_collect()?;
                collection.collect(meter, &items)?
            }
        };
        Extent::of(&result).check()?;
        Ok(carry(result))
    }
}

fn elements<'b, 'v>(list: &'b (dyn Val + 'v)) -> impl Iterator<Item = &'b (dyn Val + 'v)> {
    let list = list.downcast_ref::<CelList>();
    let elements = list.into_iter().flat_map(|list| list.inner());
    elements.map(|element| &**element)
}

impl Aggregate {
    pub fn build<'v>(&self, entries: Vec<Value<'v>>) -> Result<Value<'v>, Failure> {
        let entries = entries.into_iter().zip(&self.optional);
        if !self.is_map {
            let items = entries.map(|(item, optional)| present(item, *optional, None));
            return items.flatten_ok().collect();
        }
        let mut map = BTreeMap::new();
        for ((key, _), (value, optional)) in entries.tuples() {
            match present(value, *optional, Some(&key))? {
                Some(value) => map.insert(Key::from_value(&key)?, value),
                None => map.remove(&Key::from_value(&key)?),
            };
        }
        Ok(map.into())
    }
}

fn present<'v>(
    value: Value<'v>,
    optional: bool,
    key: Option<&Value>,
) -> Result<Option<Value<'v>>, Failure> {
    match value {
        value if !optional => Ok(Some(value)),
        Value::Optional(inner) => Ok(inner.as_deref().cloned()),
        value => {
            let what = key.map_or("list element".to_owned(), |key| format!("entry '{key}'"));
            Err(format!("cannot initialize optional {what} from non-optional value {value}").into())
        }
    }
}
