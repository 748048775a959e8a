//! Evaluating programs over one set of inputs.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use foldhash::HashMap;

use super::failure::Failure;
use super::input::Inputs;
use super::program::Program;
use super::run::{self, VariableSource};
use super::value::Value;

/// A policy's variables, in the order declared. Of two with one name, the later is read.
#[derive(Debug, Default)]
pub struct Variables {
    programs: Vec<Program>,
    positions: HashMap<String, usize>,
}

impl Variables {
    pub fn push(&mut self, name: &str, program: Program) {
        self.positions.insert(name.to_owned(), self.programs.len());
        self.programs.push(program);
    }

    pub fn programs(&self) -> &[Program] {
        &self.programs
    }
}

/// What an expression came to.
#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation {
    pub result: Result<Output, Failure>,
    /// What the server takes from the binding's budget, on failure too. It includes the variables
    /// that this evaluation was the first to read.
    pub cost: u64,
}

/// The values that admission tells apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Output {
    Bool(bool),
    String(String),
    Null,
    /// A value of the type with this name.
    Other(&'static str),
}

/// Evaluates each variable when it is first read, and once only.
pub struct Activation<'a> {
    inputs: Inputs<'a>,
    variables: &'a Variables,
    states: Mutex<Vec<State<'a>>>,
    /// Itself, borrowed for as long as the values that it keeps. A variable may read others.
    lasting: OnceLock<&'a Self>,
}

#[derive(Clone)]
enum State<'a> {
    Unread,
    Evaluating,
    Evaluated(Result<Value<'a>, Failure>, u64),
}

impl<'a> Activation<'a> {
    pub fn new(inputs: Inputs<'a>, variables: &'a Variables) -> Self {
        let states = Mutex::new(vec![State::Unread; variables.programs.len()]);
        Self { inputs, variables, states, lasting: OnceLock::new() }
    }

    pub fn evaluate(&'a self, program: &Program) -> Evaluation {
        self.lasting.get_or_init(|| self);
        let (result, cost) = run::execute(&program.plan, self.inputs, self);
        Evaluation::new(result, cost)
    }

    /// The variables read so far, by position.
    pub fn evaluated_variables(&self) -> Vec<(usize, Evaluation)> {
        let states = self.states();
        let evaluated = |(position, state): (usize, &State)| match state {
            State::Evaluated(result, cost) => {
                Some((position, Evaluation::new(result.clone(), *cost)))
            }
            State::Unread | State::Evaluating => None,
        };
        states.iter().enumerate().filter_map(evaluated).collect()
    }

    fn states(&self) -> MutexGuard<'_, Vec<State<'a>>> {
        self.states.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Evaluation {
    fn new(result: Result<Value, Failure>, cost: u64) -> Self {
        let result = result.map(|value| match value {
            Value::Bool(truth) => Output::Bool(truth),
            Value::String(text) => Output::String(text.to_string()),
            Value::Null => Output::Null,
            other => Output::Other(other.type_name()),
        });
        Self { result, cost }
    }
}

impl VariableSource for Activation<'_> {
    fn read(&self, name: &str) -> (Result<Value<'_>, Failure>, u64) {
        let known = self.variables.positions.get(name).zip(self.lasting.get());
        let Some((&position, &lasting)) = known else {
            return (Err(format!("no such key: {name}").into()), 0);
        };
        let state = self.states()[position].clone();
        let (result, cost) = match state {
            State::Evaluated(result, _) => (result, 0),
            State::Evaluating => {
                let cause = format!("the variable `{name}` is declared twice, and reads itself");
                (Err(Failure::Unsupported(cause)), 0)
            }
            State::Unread => {
                self.states()[position] = State::Evaluating;
                let plan = &self.variables.programs[position].plan;
                let (result, cost) = run::execute(plan, self.inputs, lasting);
                self.states()[position] = State::Evaluated(result.clone(), cost);
                (result, cost)
            }
        };
        let result = result.map_err(|failure| match failure {
            Failure::Error(error) => {
                format!("composited variable \"{name}\" fails to evaluate: {error}").into()
            }
            unsupported => unsupported,
        });
        (result, cost)
    }
}
