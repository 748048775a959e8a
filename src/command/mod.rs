//! The commands, a file each: a struct of arguments with a `run` method.
//!
//! `run` gives an [`Exit`], or problems, which are printed and end the process with code 2.

pub mod build;
pub mod compile;
pub mod completions;
pub mod crd;
pub mod diff;
pub mod explain;
pub mod impact;
pub mod init;
pub mod pairing;
pub mod probe;
pub mod record;
pub mod schema;
pub mod test;
pub mod verify;

use std::process::ExitCode;

/// How a command ended. The worse of two is their `max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Success = 0,
    /// A failed case, stale output, a hole, a denial or a difference.
    Finding = 1,
    /// Bad input, or a policy that the server would refuse.
    CouldNotRun = 2,
}

impl Exit {
    pub fn finding_if(found: bool) -> Self {
        if found { Self::Finding } else { Self::Success }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}
