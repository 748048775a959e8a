//! Standard output and standard error.
//!
//! A reader that has gone away is no failure: the command goes on, so that its exit code holds.

use std::{
    fmt::Display,
    io::{self, ErrorKind, Write},
};

use crate::diagnostic::{Diagnostic, Diagnostics};

const MOST_SHOWN: usize = 200;

/// Prints data, byte for byte.
pub fn print(text: &str) -> Result<(), Diagnostic> {
    write(io::stdout().lock(), text)
}

/// Prints text with colour codes, which are dropped in a pipe and under `NO_COLOR`.
pub fn print_styled(text: &str) -> Result<(), Diagnostic> {
    write(anstream::stdout().lock(), text)
}

/// Prints a line on standard error. Colour codes are treated as by [`print_styled`].
pub fn remark(line: impl Display) {
    // If standard error fails, there is nowhere left to say so.
    let _ = write(anstream::stderr().lock(), &format!("{line}\n"));
}

/// Prints problems on standard error.
pub fn report(problems: &Diagnostics) {
    for problem in problems.0.iter().take(MOST_SHOWN) {
        remark(format_args!("{}\n", problem.styled()));
    }
    if problems.0.len() > MOST_SHOWN {
        remark(format_args!("and {} more", problems.0.len() - MOST_SHOWN));
    }
}

/// Lets go of the text that the latest problems quote, if [`report`] will only count them.
pub fn forget_unshown(problems: &mut Diagnostics) {
    let unshown = problems.0.iter_mut().skip(MOST_SHOWN).rev();
    for problem in unshown.take_while(|problem| !problem.message.is_empty()) {
        *problem = Diagnostic::new("");
    }
}

fn write(mut stream: impl Write, text: &str) -> Result<(), Diagnostic> {
    match stream.write_all(text.as_bytes()).and_then(|()| stream.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Diagnostic::new(format!("cannot write the output: {}", error.kind())))
        }
        _ => Ok(()),
    }
}
