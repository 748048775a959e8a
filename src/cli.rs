//! The command line: which command to run, and how the process ends.

use clap::{CommandFactory, Parser, Subcommand};

use crate::{
    command::{self, Exit},
    diagnostic::{Diagnostic, Diagnostics},
    terminal,
};

/// Enough for the deepest value and expression that the limits admit. Untouched pages cost nothing.
const STACK_BYTES: usize = 32 << 20;

/// Compiles field ownership rules into ValidatingAdmissionPolicies, and replays requests through them.
#[derive(Parser)]
#[command(version, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
With no paths, commands use rules/, cel-tests/ and generated-policies/. `-` is standard input.

Exit codes:
  0  all is well
  1  a finding: a failed case, stale output, a hole, a denial or a difference
  2  the command could not run";

#[derive(Subcommand)]
enum Command {
    Build(command::build::Build),
    Compile(command::compile::Compile),
    Test(command::test::Test),
    Probe(command::probe::Probe),
    Verify(command::verify::Verify),
    Record(command::record::Record),
    Impact(command::impact::Impact),
    Explain(command::explain::Explain),
    Diff(command::diff::Diff),
    Crd(command::crd::Crd),
    Init(command::init::Init),
    Schema(command::schema::Schema),
    Completions(command::completions::Completions),
}

impl Command {
    fn run(self) -> Result<Exit, Diagnostics> {
        match self {
            Self::Build(command) => command.run(),
            Self::Compile(command) => command.run(),
            Self::Test(command) => command.run(),
            Self::Probe(command) => command.run(),
            Self::Verify(command) => command.run(),
            Self::Record(command) => command.run(),
            Self::Impact(command) => command.run(),
            Self::Explain(command) => command.run(),
            Self::Crd(command) => command.run(),
            Self::Diff(command) => command.run(),
            Self::Init(command) => command.run(),
            Self::Schema(command) => command.run(),
            Self::Completions(command) => command.run(Cli::command()),
        }
    }
}

/// Runs the command that the process's arguments name.
pub fn main() -> Exit {
    let Cli { command } = Cli::parse();
    let result = match rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build_global() {
        // The main thread's stack is whatever the system gave, so the command runs in the pool.
        Ok(()) => rayon::scope(|_| command.run()),
        Err(error) => Err(Diagnostic::new(format!("cannot start threads: {error}"))
            .help("use fewer, as with RAYON_NUM_THREADS=2")
            .into()),
    };
    result.unwrap_or_else(|problems| {
        terminal::report(&problems);
        Exit::CouldNotRun
    })
}
