//! The `--format` option.

use clap::{
    ValueEnum,
    builder::{PossibleValuesParser, TypedValueParser},
};

use crate::{diagnostic::Diagnostic, terminal};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Markdown,
    Html,
    Junit,
    Sarif,
}

/// A command's `--format`. It takes `text`, and the formats whose constants below are in `OTHERS`.
#[derive(Clone, Copy, clap::Args)]
pub struct FormatOption<const OTHERS: u8> {
    /// What to print
    #[arg(long, default_value = "text", value_parser = among(OTHERS))]
    pub format: Format,
}

pub const JSON: u8 = Format::Json.bit();
pub const MARKDOWN: u8 = Format::Markdown.bit();
pub const HTML: u8 = Format::Html.bit();
pub const SARIF: u8 = Format::Sarif.bit();
/// The formats of a report on cases.
pub const CASES: u8 = JSON | MARKDOWN | HTML | Format::Junit.bit();

impl Format {
    /// Only text has colour codes, so anything else is printed byte for byte.
    pub fn print(self, report: &str) -> Result<(), Diagnostic> {
        match self {
            Self::Text => terminal::print_styled(report),
            _ => terminal::print(report),
        }
    }

    const fn bit(self) -> u8 {
        1 << self as u8
    }
}

fn among(others: u8) -> impl TypedValueParser<Value = Format> {
    let offered = Format::value_variants()
        .iter()
        .filter(|format| (others | Format::Text.bit()) & format.bit() != 0);
    PossibleValuesParser::new(offered.filter_map(Format::to_possible_value))
        .try_map(|name| Format::from_str(&name, false))
}
