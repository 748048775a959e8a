//! Our values in the crate's hands: it carries them from step to step, and never looks inside.

use std::fmt;
use std::sync::Arc;

use cel::common::types::{CelBool, Kind, Type};
use cel::common::value::{CowVal, FromVal, Val};

use super::meter::Meter;
use super::step::Step;
use crate::cel::failure::Failure;
use crate::cel::input::Inputs;
use crate::cel::value::Value;

/// Private, so that no other `Val` can claim it.
static CARRIED: Type = Type::simple_type(Kind::Opaque, "carried");

#[derive(Clone)]
pub enum Carried<'a> {
    Value(Value<'a>),
    Item(Item<'a>),
    Frame(Arc<Frame<'a>>),
}

/// What a loop binds in one round, or what that round gives.
#[derive(Clone)]
pub struct Item<'a> {
    /// `None` for an index into a shuffled list.
    pub key: Option<Value<'a>>,
    pub value: Value<'a>,
    /// Whether the server has the rounds in a random order.
    pub shuffled: bool,
}

/// What every step of one evaluation can reach.
pub struct Frame<'a> {
    pub steps: &'a [Step],
    pub inputs: Inputs<'a>,
    pub meter: Meter,
}

/// Booleans stay the crate's own, since it branches on them.
pub fn carry<'b, 'v>(value: Value<'v>) -> CowVal<'b, 'v> {
    match value {
        Value::Bool(true) => CowVal::Borrowed(&CelBool::TRUE),
        Value::Bool(false) => CowVal::Borrowed(&CelBool::FALSE),
        other => CowVal::owned(Carried::Value(other)),
    }
}

pub fn value_of<'v>(val: &(dyn Val + 'v)) -> Result<Value<'v>, Failure> {
    match val.downcast_ref() {
        Some(Carried::Value(value) | Carried::Item(Item { value, .. })) => Ok(value.clone()),
        _ => match val.downcast_ref::<CelBool>() {
            Some(truth) => Ok(Value::Bool(**truth)),
            None => Err(Failure::no_such_overload()),
        },
    }
}

pub fn item_of<'b, 'v>(val: &'b (dyn Val + 'v)) -> Result<&'b Item<'v>, Failure> {
    match val.downcast_ref() {
        Some(Carried::Item(item)) => Ok(item),
        _ => Err(Failure::no_such_overload()),
    }
}

impl Val for Carried<'_> {
    fn get_type(&self) -> &Type {
        &CARRIED
    }

    fn cel_type() -> &'static Type {
        &CARRIED
    }

    fn clone_as_boxed<'v>(&self) -> Box<dyn Val + 'v>
    where
        Self: 'v,
    {
        Box::new(self.clone())
    }
}

/// The crate can downcast its own borrowing values, but others only through `Any`, which would
/// mean copying every object.
impl<'b, 'v> FromVal<'b, 'v> for Carried<'v> {
    #[allow(unsafe_code, reason = "`Any` cannot downcast to a type that borrows")]
    fn from_val(val: &'b (dyn Val + 'v)) -> Option<&'b Self> {
        // SAFETY: only `Carried` has the type `CARRIED`, so `val` is a `Carried<'x>` where `'x`
        // outlives `'v`. That is a `Carried<'v>` too, as the assertion below proves.
        std::ptr::eq(val.get_type(), &CARRIED).then(|| unsafe { &*std::ptr::from_ref(val).cast() })
    }
}

const _COVARIANT: for<'v> fn(&'v Carried<'static>) -> &'v Carried<'v> = |carried| carried;

impl fmt::Debug for Carried<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(CARRIED.name())
    }
}
