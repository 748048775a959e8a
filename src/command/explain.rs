use std::path::{Path, PathBuf};

use clap::Args;

use super::{Exit, looks_like_a_file};
use crate::{
    diagnostic::{Diagnostic, Diagnostics},
    explain::{Explanation, explain},
    files,
    report::{self, Format, Markup},
    rules::Purpose,
    terminal,
};

/// Say who may change what, why, and what is left open
#[derive(Args)]
#[command(after_help = "\
Examples:
  fieldfence explain
  fieldfence explain rules/autonode.yaml spec.userData
  fieldfence explain rules/autonode.yaml --format html > autonode.html
  fieldfence explain --template handbook.md")]
pub struct Explain {
    /// A rule file or folder [default: rules]
    rules: Option<PathBuf>,
    /// Say only who may change this field, and which line says so
    path: Option<String>,
    /// CRD files or folders, in place of each rule file's `crds`
    #[arg(long, value_name = "PATH")]
    crds: Vec<PathBuf>,
    /// What to print
    #[arg(long, default_value = "text", value_parser = Format::text_or(&[Format::Json, Format::Markdown, Format::Html]))]
    format: Format,
    /// Your own tera template, which reads what `--format json` prints
    #[arg(long, value_name = "FILE")]
    template: Option<PathBuf>,
}

impl Explain {
    pub fn run(mut self) -> Result<Exit, Diagnostics> {
        if self.path.is_none() {
            let field = self.rules.take_if(|lone| names_a_field(lone));
            self.path = field.map(|field| field.to_string_lossy().into_owned());
        }
        let rules = self.rules.as_slice();
        files::refuse_shared_input(&[rules, &self.crds, self.template.as_slice()])?;
        let mut problems = Diagnostics::default();
        let loaded = files::rule_files(rules, &self.crds, Purpose::Enforce)?;
        let loaded = loaded.into_iter();
        let loaded: Vec<_> = loaded.filter_map(|one| problems.keep(one.rules)).collect();
        // A broken file does not stop the others.
        if !loaded.is_empty()
            && let Some(explanation) = problems.keep(explain(&loaded, self.path.as_deref()))
        {
            problems.keep(self.print(&explanation));
        }
        problems.or(Exit::Success)
    }

    fn print(&self, explanation: &Explanation) -> Result<(), Diagnostic> {
        let Some(template) = &self.template else {
            return report::explain::print(explanation, self.format);
        };
        let markup = match self.format {
            Format::Text => Markup::of_file(template),
            format => Markup::of(format),
        };
        terminal::print(&markup.custom(&files::read(template)?, explanation)?)
    }
}

/// Whether a lone argument is the field. `.` is the whole object, not the current folder.
fn names_a_field(argument: &Path) -> bool {
    argument == "." || !(argument.is_dir() || looks_like_a_file(argument))
}
