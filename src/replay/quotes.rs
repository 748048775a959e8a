//! Keeps secrets out of the problems of a case, which quote its file.

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Diagnostics, Source, Span};

/// Of each quoted line, leaves only what the message itself names. No path can tell which of the
/// rest is safe: the fault may be a secret under a misspelt key.
pub fn blank_quotes(problems: Diagnostics) -> Diagnostics {
    let blank = |problem: Diagnostic| Diagnostic {
        span: (problem.span.as_ref()).map(|span| blanked(span, &problem.message)),
        related: Vec::new(),
        ..problem
    };
    Diagnostics(problems.0.into_iter().map(blank).collect())
}

fn blanked(span: &Span, message: &str) -> Span {
    let is_named = message.contains(&format!("`{}`", span.text()));
    let shown = if is_named { span.text() } else { "[redacted]" };
    let indent = span.column() - 1;
    let line = Arc::new(Source {
        name: span.source.name.clone(),
        text: " ".repeat(indent) + shown,
        first_line: span.line(),
    });
    Span::new(&line, indent..line.text.len())
}
