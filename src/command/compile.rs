use std::path::PathBuf;

use clap::Args;

use super::Exit;
use crate::{
    compile::compile,
    diagnostic::Diagnostics,
    files,
    rules::{Mode, Purpose},
    terminal,
};

/// Print the policies that rule files compile to, with no replay
#[derive(Args)]
#[command(after_help = "\
Examples:
  fieldfence compile rules/autonode.yaml
  fieldfence compile rules/autonode.yaml --crds upstream/ --mode warn | kubectl apply -f -")]
pub struct Compile {
    /// Rule files or folders [default: rules]
    rules: Vec<PathBuf>,
    /// CRD files or folders, in place of each rule file's `crds`
    #[arg(long, value_name = "PATH")]
    crds: Vec<PathBuf>,
    /// Enforce no rule more strictly than this, for a staged rollout
    #[arg(long, default_value = "deny")]
    mode: Mode,
}

impl Compile {
    /// A broken file does not stop the others.
    pub fn run(self) -> Result<Exit, Diagnostics> {
        let mut problems = Diagnostics::default();
        for file in files::rule_files(&self.rules, &self.crds, Purpose::Enforce)? {
            let yaml = file
                .rules
                .and_then(|rules| Ok(compile(&rules, self.mode)?.yaml));
            if let Some(yaml) = problems.keep(yaml) {
                terminal::print(&yaml)?;
            }
        }
        problems.or(Exit::Success)
    }
}
