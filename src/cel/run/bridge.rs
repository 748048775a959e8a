//! Starts the crate's interpreter, and answers its calls.

use std::fmt;
use std::sync::{Arc, LazyLock};

use cel::common::traits::Indexer;
use cel::common::types::{CelString, CelUInt, DYN_TYPE, MAP_TYPE, Type};
use cel::common::value::{CowVal, Val};
use cel::{Context, Env, ExecutionError};

use super::Plan;
use super::build::{FRAME, STEP, VARIABLES};
use super::call::MOST_ARGUMENTS;
use super::carried::{Carried, Frame, carry, value_of};
use super::meter::Meter;
use crate::cel::failure::Failure;
use crate::cel::input::{Input, Inputs};
use crate::cel::value::Value;

/// Where `variables.NAME` comes from.
pub trait VariableSource<'a>: Clone + Send + Sync {
    /// The value, and what it cost if it had to be evaluated.
    fn read(&self, name: &str) -> (Result<Value<'a>, Failure>, u64);
}

/// None of the crate's own functions: they differ from the server's in their errors and costs.
static ENVIRONMENT: LazyLock<Arc<Env>> = LazyLock::new(|| {
    let mut environment = Env::default();
    for count in 2..=2 + MOST_ARGUMENTS {
        let parameters: Vec<_> = (0..count).map(|_| DYN_TYPE).collect();
        let declared = environment.add_overload(STEP, &count.to_string(), parameters, take_step);
        debug_assert!(declared.is_ok(), "the overloads differ in length");
    }
    Arc::new(environment)
});

/// The value and the cost, which includes that of the variables that had to be evaluated.
pub fn execute<'v, 'a: 'v>(
    plan: &'v Plan,
    inputs: Inputs<'a>,
    variables: &(impl VariableSource<'a> + 'a),
) -> (Result<Value<'v>, Failure>, u64) {
    const STACK_FOR_A_LEVEL: usize = if cfg!(debug_assertions) { 48 << 10 } else { 4 << 10 };
    const SPARE_STACK: usize = 256 << 10;
    let frame = Arc::new(Frame { steps: &plan.steps, inputs, meter: Meter::default() });
    let mut context = Context::with_env(ENVIRONMENT.clone());
    context.add_variable_as_val(FRAME, Box::new(Carried::Frame(frame.clone())));
    if plan.reads(Input::Variables) {
        let source = variables.clone();
        let read =
            Arc::new(move |name: &str| -> (Result<Value<'v>, Failure>, u64) { source.read(name) });
        let frame = frame.clone();
        context.add_variable_as_val(VARIABLES, Box::new(LazyVariables { read, frame }));
    }
    let stack = plan.height * STACK_FOR_A_LEVEL + SPARE_STACK;
    let value = stacker::maybe_grow(stack, 2 * stack, || {
        let result = cel::Value::resolve_val(&plan.expression, &context);
        result.ok().map(|val| value_of(&*val))
    });
    let meter = &frame.meter;
    let result = match value {
        _ if meter.is_exhausted() => Err("operation cancelled: actual cost limit exceeded".into()),
        Some(result) => result,
        None => Err(meter.take_first(0).unwrap_or_else(Failure::no_such_overload)),
    };
    (result, meter.total_cost())
}

fn take_step<'b, 'v>(arguments: Vec<CowVal<'b, 'v>>) -> Result<CowVal<'b, 'v>, ExecutionError> {
    if let [frame, number, arguments @ ..] = arguments.as_slice()
        && let Some(Carried::Frame(frame)) = frame.downcast_ref()
        && let Some(number) = number.downcast_ref::<CelUInt>()
        && let Some(step) = frame.steps.get(**number as usize)
    {
        return report(step.take(frame, arguments), &frame.meter);
    }
    Err(ExecutionError::MissingArgumentOrTarget)
}

/// The interpreter learns only that there was a failure, and whether it may be absorbed.
fn report<T>(result: Result<T, Failure>, meter: &Meter) -> Result<T, ExecutionError> {
    if meter.is_exhausted() {
        return Err(ExecutionError::Interrupted);
    }
    result.map_err(|failure| {
        meter.fail(failure);
        ExecutionError::InternalError(String::new())
    })
}

/// A map that evaluates a variable when the interpreter indexes it.
#[derive(Clone)]
struct LazyVariables<'v> {
    read: Arc<Read<'v>>,
    frame: Arc<Frame<'v>>,
}

type Read<'v> = dyn Fn(&str) -> (Result<Value<'v>, Failure>, u64) + Send + Sync + 'v;

impl Indexer for LazyVariables<'_> {
    fn get<'b, 'v>(&'b self, name: &dyn Val) -> Result<CowVal<'b, 'v>, ExecutionError>
    where
        Self: 'v,
    {
        let name = name.downcast_ref::<CelString>();
        let (result, cost) = (self.read)(name.map_or("", |name| name));
        self.frame.meter.charge_for_variable(cost);
        report(result, &self.frame.meter).map(|value| carry(value))
    }

    fn steal<'v>(self: Box<Self>, name: &dyn Val) -> Result<Box<dyn Val + 'v>, ExecutionError>
    where
        Self: 'v,
    {
        self.get(name).map(CowVal::into_owned)
    }
}

impl Val for LazyVariables<'_> {
    fn get_type(&self) -> &Type {
        Self::cel_type()
    }

    fn cel_type() -> &'static Type {
        &MAP_TYPE
    }

    fn as_indexer<'b, 'v>(&'b self) -> Option<&'b (dyn Indexer + 'v)>
    where
        Self: 'v,
    {
        Some(self)
    }

    fn clone_as_boxed<'v>(&self) -> Box<dyn Val + 'v>
    where
        Self: 'v,
    {
        Box::new(self.clone())
    }
}

impl fmt::Debug for LazyVariables<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(VARIABLES)
    }
}
