//! Running an expression on the crate's interpreter.
//!
//! `lower` rewrites the checked tree as one of the crate's that keeps only control flow. All else
//! becomes a call of one function, in `bridge`, that takes the numbered `Step`.

mod bridge;
mod build;
mod call;
mod carried;
mod loops;
mod lower;
mod lower_calls;
mod lower_macros;
mod lower_paths;
mod meter;
mod path;
mod step;

use cel::IdedExpr;

pub use bridge::{VariableSource, execute};
pub use lower::lower;

use super::input::Input;
use step::Step;

#[derive(Debug)]
pub struct Plan {
    expression: IdedExpr,
    steps: Vec<Step>,
    inputs: Vec<Input>,
    /// How deeply the interpreter will recurse.
    height: usize,
}

impl Plan {
    pub fn reads(&self, input: Input) -> bool {
        self.inputs.contains(&input)
    }
}
