//! Problems with a node, and finding their place in the text.

use std::ops::Range;

use super::parse::parser;
use crate::cel::environment::CompileError;

pub struct Problem {
    node: Option<u64>,
    message: String,
    help: Option<String>,
}

impl Problem {
    pub fn at(node: u64, message: impl Into<String>) -> Self {
        Self {
            node: Some(node),
            ..Self::everywhere(message.into())
        }
    }

    pub fn everywhere(message: String) -> Self {
        Self {
            node: None,
            message,
            help: None,
        }
    }

    pub fn help(self, help: Option<String>) -> Self {
        Self { help, ..self }
    }
}

/// Places the problems of a text that parses.
pub fn locate(text: &str, problems: Vec<Problem>) -> Vec<CompileError> {
    // The parser hands out its table of places only with an error, so give it one to report.
    let errors = parser().parse(&format!("{text}\n)")).err();
    let places = errors.and_then(|errors| errors.errors.into_iter().next()?.source_info);
    let place = |node| {
        let (start, end) = places.as_ref()?.offset_for(node)?;
        with_name(text, start as usize..end as usize)
    };
    let everything = text.len() - text.trim_start().len()..text.trim_end().len();
    let mut errors: Vec<_> = problems
        .into_iter()
        .map(|problem| CompileError {
            range: problem.node.and_then(place).unwrap_or(everything.clone()),
            message: problem.message,
            help: problem.help,
        })
        .collect();
    errors.sort_by_key(|error| error.range.start);
    errors.dedup();
    errors
}

/// The parser places a call at its bracket and a field at its dot, but the name says more.
fn with_name(text: &str, token: Range<usize>) -> Option<Range<usize>> {
    let in_name = |character: char| character.is_ascii_alphanumeric() || character == '_';
    Some(match text.get(token.clone())? {
        "(" => text[..token.start].trim_end_matches(in_name).len()..token.end,
        "." => {
            let field = text[token.end..].trim_start_matches('?');
            token.start..text.len() - field.trim_start_matches(in_name).len()
        }
        _ => token,
    })
}
