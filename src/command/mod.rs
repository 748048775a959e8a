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
mod pairing;
pub mod probe;
pub mod record;
pub mod schema;
pub mod test;
pub mod verify;

use std::{path::Path, process::ExitCode};

use crate::{files, replay::Replay, terminal};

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

/// A policy with no binding, or the reverse, is more often a mistake than not.
fn warn_of_idle(replay: &Replay) {
    for idle in replay.policies.idle() {
        terminal::warn(format_args!("{idle}, so it does nothing"));
    }
}

/// For an argument that may be a file or something else. A misspelt file name counts, so that it
/// is reported as a missing file.
fn looks_like_a_file(argument: &Path) -> bool {
    let text = argument.to_string_lossy();
    // A field's path can have a slash, but only inside brackets.
    let unbracketed = text.split('[').next().unwrap_or_default();
    argument.is_file()
        || files::is_standard_input(argument)
        || unbracketed.contains('/')
        || [".yaml", ".yml", ".json"].iter().any(|end| text.ends_with(end))
}
