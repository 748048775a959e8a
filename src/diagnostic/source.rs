//! Input text, and places in it.

use std::{fmt, ops::Range, sync::Arc};

/// The text of a file, or of a run of its lines when the file is streamed.
#[derive(Debug, PartialEq)]
pub struct Source {
    /// The path as the user gave it.
    pub name: String,
    pub text: String,
    /// The line of the file on which `text` starts, from 1.
    pub first_line: usize,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { name: name.into(), text: text.into(), first_line: 1 })
    }

    /// What is in no file, such as standard input or a probe, is named in angle brackets.
    pub fn is_virtual(&self) -> bool {
        self.name.starts_with('<')
    }
}

/// A range of bytes in a source.
#[derive(Clone)]
pub struct Span {
    pub source: Arc<Source>,
    pub range: Range<usize>,
    /// The bytes of the source that are known to hold no secret.
    pub(super) public: Range<usize>,
}

impl Span {
    /// The range is moved inside the text and onto character boundaries.
    pub fn new(source: &Arc<Source>, range: Range<usize>) -> Self {
        let start = source.text.floor_char_boundary(range.start);
        let end = source.text.ceil_char_boundary(range.end.max(start));
        Self { source: Arc::clone(source), range: start..end, public: 0..usize::MAX }
    }

    /// The same span, in text that may hold secrets. A quote shows these bytes of the source, and
    /// masks the values round them.
    pub fn showing(self, public: Range<usize>) -> Self {
        Self { public, ..self }
    }

    pub fn text(&self) -> &str {
        self.source.text.get(self.range.clone()).unwrap_or_default()
    }

    /// The line of the file on which the span starts, from 1.
    pub fn line(&self) -> usize {
        self.source.first_line + memchr::memchr_iter(b'\n', self.before().as_bytes()).count()
    }

    /// The column at which the span starts, in characters from 1.
    pub fn column(&self) -> usize {
        1 + self.before().chars().rev().take_while(|c| *c != '\n').count()
    }

    fn before(&self) -> &str {
        self.source.text.get(..self.range.start).unwrap_or_default()
    }
}

impl PartialEq for Span {
    fn eq(&self, other: &Self) -> bool {
        self.range == other.range && Arc::ptr_eq(&self.source, &other.source)
    }
}

/// `file:line`.
impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.source.name, self.line())
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{self} `{}`", self.text())
    }
}
