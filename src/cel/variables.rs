//! A policy's variables, and what is known of them in one activation.

use foldhash::HashMap;

use super::failure::Failure;
use super::input::Input;
use super::program::Program;
use super::value::Value;

/// In the order declared. Of two with one name, the later is read.
#[derive(Debug, Default)]
pub struct Variables {
    pub(super) programs: Vec<Program>,
    pub(super) positions: HashMap<String, usize>,
    pub(super) read_authorizer: bool,
}

impl Variables {
    pub fn push(&mut self, name: &str, program: Program) {
        self.positions.insert(name.to_owned(), self.programs.len());
        self.read_authorizer |=
            program.reads(Input::Authorizer) || program.reads(Input::RequestResource);
        self.programs.push(program);
    }
}

/// What has been evaluated, by position, and what has been paid for.
#[derive(Clone)]
pub(super) struct Ledger<'a> {
    states: Vec<State<'a>>,
    /// The variables that are being evaluated, the innermost last.
    open: Vec<Reads>,
}

#[derive(Clone)]
enum State<'a> {
    Unread,
    Evaluating,
    Evaluated(Entry<'a>),
}

#[derive(Clone)]
pub(super) struct Entry<'a> {
    pub result: Result<Value<'a>, Failure>,
    /// With the variables that it was the first to read.
    pub cost: u64,
    reads: Reads,
    is_paid: bool,
}

/// The variables that one variable read, and what it paid for them.
#[derive(Clone, Default)]
struct Reads {
    positions: Vec<usize>,
    cost: u64,
}

pub(super) enum Reading<'a> {
    /// With what is still owed for it.
    Known(Result<Value<'a>, Failure>, u64),
    /// The reader is to evaluate it, and [`Ledger::enter`] the result.
    Unread,
    Circular,
}

impl<'a> Ledger<'a> {
    pub fn new(variables: &Variables) -> Self {
        Self { states: vec![State::Unread; variables.programs.len()], open: Vec::new() }
    }

    /// The same values, each to be paid for again when it is read.
    pub fn unpaid(&self) -> Self {
        let mut ledger = self.clone();
        for state in &mut ledger.states {
            if let State::Evaluated(entry) = state {
                entry.is_paid = false;
            }
        }
        ledger
    }

    pub fn read(&mut self, position: usize) -> Reading<'a> {
        match &self.states[position] {
            State::Unread => {
                self.states[position] = State::Evaluating;
                self.open.push(Reads::default());
                Reading::Unread
            }
            State::Evaluating => Reading::Circular,
            State::Evaluated(Entry { result, is_paid, .. }) => {
                let (result, is_paid) = (result.clone(), *is_paid);
                let cost = if is_paid { 0 } else { self.pay(position) };
                self.note(position, cost);
                Reading::Known(result, cost)
            }
        }
    }

    pub fn enter(&mut self, position: usize, result: Result<Value<'a>, Failure>, cost: u64) {
        let reads = self.open.pop().unwrap_or_default();
        self.states[position] = State::Evaluated(Entry { result, cost, reads, is_paid: true });
        self.note(position, cost);
    }

    pub fn paid(&self) -> impl Iterator<Item = (usize, &Entry<'a>)> {
        self.states.iter().enumerate().filter_map(|(position, state)| match state {
            State::Evaluated(entry) if entry.is_paid => Some((position, entry)),
            _ => None,
        })
    }

    /// What evaluating it again would cost: itself, and the unpaid variables that it reads.
    fn pay(&mut self, position: usize) -> u64 {
        let (mut pending, mut owed) = (vec![position], 0u64);
        while let Some(position) = pending.pop() {
            if let State::Evaluated(entry) = &mut self.states[position]
                && !entry.is_paid
            {
                entry.is_paid = true;
                owed = owed.saturating_add(entry.cost.saturating_sub(entry.reads.cost));
                pending.extend(&entry.reads.positions);
            }
        }
        owed
    }

    fn note(&mut self, position: usize, cost: u64) {
        if let Some(reads) = self.open.last_mut() {
            reads.cost = reads.cost.saturating_add(cost);
            if reads.positions.last() != Some(&position) {
                reads.positions.push(position);
            }
        }
    }
}
