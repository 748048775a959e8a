//! An expression that the server would accept.

use super::input::Input;
use super::run::Plan;
use super::types::Type;

/// Ready to be evaluated any number of times, on any thread.
#[derive(Debug)]
pub struct Program {
    pub(super) plan: Plan,
    pub(super) result: Type,
}

impl Program {
    /// Whether the expression itself names `input`. The variables that it reads may name more.
    pub fn reads(&self, input: Input) -> bool {
        self.plan.reads(input)
    }
}
