//! The CEL that the compiler can say. Constructors fold what is already decided, so that callers
//! need no special cases and the output has no dead branches.

use std::ops::Not;

use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    /// Text, a number, a boolean or null.
    Scalar(Value),
    List(Vec<Expr>),
    Map(Vec<(String, Expr)>),
    /// `object`, `request`, a type or a loop variable.
    Name(String),
    /// `variables.NAME`.
    Variable(String),
    Index {
        of: Box<Expr>,
        key: Box<Expr>,
        optional: bool,
    },
    Call {
        on: Option<Box<Expr>>,
        function: &'static str,
        arguments: Vec<Expr>,
    },
    /// `over.exists(variable, body)` and the like.
    Loop {
        over: Box<Expr>,
        kind: LoopKind,
        variable: String,
        body: Vec<Expr>,
    },
    Not(Box<Expr>),
    Binary(Box<Expr>, Operator, Box<Expr>),
    All(Vec<Expr>),
    Any(Vec<Expr>),
    If(Box<[Expr; 3]>),
    /// A user's own expression, already checked.
    Raw(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LoopKind {
    Exists,
    All,
    Filter,
    Map,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Equal,
    NotEqual,
    Less,
    In,
    Plus,
    Times,
}

pub const TRUE: Expr = Expr::Scalar(Value::Bool(true));
pub const FALSE: Expr = Expr::Scalar(Value::Bool(false));

pub fn name(name: &str) -> Expr {
    Expr::Name(name.to_owned())
}

/// CEL refuses a list or map of mixed types, so their elements are wrapped in `dyn()`.
pub fn literal(value: impl Into<Value>) -> Expr {
    fn elements(values: Vec<Value>) -> impl Iterator<Item = Expr> {
        let every = |is: fn(&Value) -> bool| values.iter().all(is);
        let uniform = values.len() < 2
            || every(Value::is_string)
            || every(Value::is_i64)
            || every(Value::is_boolean);
        values
            .into_iter()
            .map(literal)
            .map(move |element| if uniform { element } else { element.dynamic() })
    }
    match value.into() {
        Value::Array(items) => Expr::List(elements(items).collect()),
        Value::Object(map) => {
            let (keys, values): (Vec<_>, _) = map.into_iter().unzip();
            Expr::Map(keys.into_iter().zip(elements(values)).collect())
        }
        scalar => Expr::Scalar(scalar),
    }
}

pub fn function(function: &'static str, arguments: impl Into<Vec<Expr>>) -> Expr {
    Expr::Call { on: None, function, arguments: arguments.into() }
}

pub fn all(terms: impl IntoIterator<Item = Expr>) -> Expr {
    let nested = |term| match term {
        Expr::All(terms) => terms,
        term => vec![term],
    };
    join(terms.into_iter().flat_map(nested), TRUE, Expr::All)
}

pub fn any(terms: impl IntoIterator<Item = Expr>) -> Expr {
    let nested = |term| match term {
        Expr::Any(terms) => terms,
        term => vec![term],
    };
    let mut merged = Vec::new();
    for term in terms.into_iter().flat_map(nested).filter(|term| *term != FALSE) {
        let lookup = merged.last().and_then(|last| one_lookup(last, &term));
        if lookup.is_some() {
            merged.pop();
        }
        merged.push(lookup.unwrap_or(term));
    }
    join(merged.into_iter(), FALSE, Expr::Any)
}

/// `x == 'a' || x == 'b'` as `x in ['a', 'b']`, which costs the same however many there are.
fn one_lookup(first: &Expr, second: &Expr) -> Option<Expr> {
    let is_text = |value: &Expr| matches!(value, Expr::Scalar(Value::String(_)));
    let (left, mut texts, text) = match (first, second) {
        (Expr::Binary(left, operator, known), Expr::Binary(same, Operator::Equal, text))
            if left == same && is_text(text) =>
        {
            match (operator, &**known) {
                (Operator::Equal, known) if is_text(known) => (left, vec![known.clone()], text),
                (Operator::In, Expr::List(known)) if known.iter().all(is_text) => {
                    (left, known.clone(), text)
                }
                _ => return None,
            }
        }
        _ => return None,
    };
    if !texts.contains(text) {
        texts.push((**text).clone());
    }
    Some(left.is_in(&Expr::List(texts)))
}

fn join(terms: impl Iterator<Item = Expr>, neutral: Expr, make: fn(Vec<Expr>) -> Expr) -> Expr {
    let deciding = !neutral.clone();
    // Repeats arise side by side, and a list may be thousands long.
    const LOOK_BACK: usize = 8;
    let mut kept = Vec::new();
    for term in terms.filter(|term| *term != neutral) {
        if !kept.iter().rev().take(LOOK_BACK).any(|known| *known == term) {
            kept.push(term);
        }
    }
    match kept.len() {
        _ if kept.contains(&deciding) => deciding,
        0 | 1 => kept.pop().unwrap_or(neutral),
        _ => make(kept),
    }
}

/// `condition ? then : otherwise`.
pub fn choose(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
    match () {
        () if condition == TRUE || then == otherwise => then,
        () if condition == FALSE => otherwise,
        () if otherwise == FALSE => all([condition, then]),
        () if then == FALSE => all([!condition, otherwise]),
        () => Expr::If(Box::new([condition, then, otherwise])),
    }
}

impl Not for Expr {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Scalar(Value::Bool(flag)) => literal(!flag),
            Self::Not(inner) => *inner,
            Self::Binary(left, Operator::Equal, right) => {
                Self::Binary(left, Operator::NotEqual, right)
            }
            Self::Binary(left, Operator::NotEqual, right) => {
                Self::Binary(left, Operator::Equal, right)
            }
            other => Self::Not(Box::new(other)),
        }
    }
}

impl Expr {
    /// `self.name`.
    pub fn field(&self, name: &str) -> Self {
        self.at(literal(name))
    }

    /// `self.?name`.
    pub fn maybe(&self, name: &str) -> Self {
        self.maybe_at(literal(name))
    }

    pub fn at(&self, key: Self) -> Self {
        Self::Index { of: self.clone().into(), key: key.into(), optional: false }
    }

    pub fn maybe_at(&self, key: Self) -> Self {
        Self::Index { of: self.clone().into(), key: key.into(), optional: true }
    }

    pub fn call(&self, function: &'static str, arguments: impl Into<Vec<Self>>) -> Self {
        Self::Call { on: Some(self.clone().into()), function, arguments: arguments.into() }
    }

    pub fn or_value(&self, fallback: Self) -> Self {
        self.call("orValue", [fallback])
    }

    pub fn size(&self) -> Self {
        self.call("size", [])
    }

    pub fn dynamic(self) -> Self {
        function("dyn", [self])
    }

    pub fn has_type(&self, type_name: &str) -> Self {
        function("type", [self.clone()]).equals(&name(type_name))
    }

    pub fn binary(&self, operator: Operator, right: &Self) -> Self {
        Self::Binary(self.clone().into(), operator, right.clone().into())
    }

    pub fn equals(&self, other: &Self) -> Self {
        match (self, other) {
            _ if self == other => TRUE,
            // The type checker would refuse to compare some of these.
            (Self::Scalar(_), Self::Scalar(_) | Self::List(_) | Self::Map(_)) => FALSE,
            _ => self.binary(Operator::Equal, other),
        }
    }

    pub fn differs(&self, other: &Self) -> Self {
        !self.equals(other)
    }

    pub fn less_than(&self, other: &Self) -> Self {
        self.binary(Operator::Less, other)
    }

    pub fn is_in(&self, collection: &Self) -> Self {
        match collection {
            _ if collection.is_empty() => FALSE,
            Self::List(items) if items.len() == 1 => self.equals(&items[0]),
            Self::List(items) if matches!(self, Self::Scalar(_)) => {
                any(items.iter().map(|item| self.equals(item)))
            }
            _ => self.binary(Operator::In, collection),
        }
    }

    pub fn plus(&self, other: &Self) -> Self {
        match () {
            () if self.is_empty() => other.clone(),
            () if other.is_empty() => self.clone(),
            () => self.binary(Operator::Plus, other),
        }
    }

    /// Whether this is the literal `[]` or `{}`.
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::List(items) if items.is_empty())
            || matches!(self, Self::Map(entries) if entries.is_empty())
    }

    pub fn as_variable(&self) -> Option<&str> {
        if let Self::Variable(name) = self { Some(name) } else { None }
    }

    /// The name, if this key is one that can be written after a dot.
    pub fn as_field(&self) -> Option<&str> {
        // Of the reserved words, only these cannot follow a dot.
        const RESERVED: [&str; 4] = ["false", "in", "null", "true"];
        let Self::Scalar(Value::String(name)) = self else {
            return None;
        };
        let is_word = name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        (is_word && !RESERVED.contains(&name.as_str())).then_some(name)
    }

    /// Whether any step of this chain of selections is written `[?key]`.
    pub fn has_brackets(&self) -> bool {
        matches!(self, Self::Index { of, key, optional } if (*optional && key.as_field().is_none()) || of.has_brackets())
    }

    pub fn exists(&self, variable: &str, body: impl FnOnce(Self) -> Self) -> Self {
        if self.is_empty() {
            return FALSE;
        }
        match body(name(variable)) {
            body if body == FALSE => FALSE,
            body if body == TRUE => self.size().differs(&literal(0)),
            body => self.over(LoopKind::Exists, variable, vec![body]),
        }
    }

    pub fn for_all(&self, variable: &str, body: impl FnOnce(Self) -> Self) -> Self {
        self.over(LoopKind::All, variable, vec![body(name(variable))])
    }

    pub fn filter(&self, variable: &str, body: impl FnOnce(Self) -> Self) -> Self {
        match body(name(variable)) {
            body if body == TRUE || self.is_empty() => self.clone(),
            body => self.over(LoopKind::Filter, variable, vec![body]),
        }
    }

    /// Of this list and then of the other, the items that both have.
    pub fn in_common_with(&self, other: &Self) -> [Self; 2] {
        [(self, other), (other, self)].map(|(one, other)| one.filter("i", |item| item.is_in(other)))
    }

    pub fn map(&self, variable: &str, body: impl FnOnce(Self) -> Self) -> Self {
        let body = body(name(variable));
        match self {
            _ if body == name(variable) => self.clone(),
            // A filter and a map over one variable are one loop.
            Self::Loop { over, kind: LoopKind::Filter, variable: same, body: filter }
                if same == variable =>
            {
                over.over(LoopKind::Map, variable, filter.iter().cloned().chain([body]).collect())
            }
            _ => self.over(LoopKind::Map, variable, vec![body]),
        }
    }

    /// A condition in which `variable` stands for this value. Policies have no `cel.bind`.
    pub fn bind(&self, variable: &str, body: impl FnOnce(Self) -> Self) -> Self {
        if self.is_empty() || matches!(self, Self::Name(_) | Self::Variable(_)) {
            return body(self.clone());
        }
        match body(name(variable)) {
            body if !body.mentions(&name(variable)) => body,
            body => Self::List(vec![self.clone()]).over(LoopKind::Exists, variable, vec![body]),
        }
    }

    fn over(&self, kind: LoopKind, variable: &str, body: Vec<Self>) -> Self {
        Self::Loop { over: self.clone().into(), kind, variable: variable.to_owned(), body }
    }

    /// `(a && b) || (a && c)` as `a && (b || c)`, so that `a` is read and evaluated once.
    pub fn factored(self) -> Self {
        let Self::Any(terms) = self else {
            return self;
        };
        let mut groups = Vec::<(Self, Vec<Self>)>::new();
        for term in terms {
            let (first, rest) = match term {
                Self::All(mut factors) => (factors.remove(0), all(factors)),
                single => (single, TRUE),
            };
            match groups.iter_mut().find(|(known, _)| *known == first) {
                Some((_, rests)) => rests.push(rest),
                None => groups.push((first, vec![rest])),
            }
        }
        any(groups.into_iter().map(|(first, rests)| all([first, any(rests).factored()])))
    }

    /// How many loops over a part of the object it holds.
    pub fn loops(&self) -> usize {
        let is_loop = |part: &Self| matches!(part, Self::Loop { over, .. } if !matches!(**over, Self::List(_)));
        let mut count = 0;
        self.visit(&mut |part| count += usize::from(is_loop(part)));
        count
    }

    pub fn mentions(&self, other: &Self) -> bool {
        let mut found = false;
        self.visit(&mut |part| found |= part == other);
        found
    }

    /// Calls `visit` on this expression and on every one inside it.
    pub fn visit<'e>(&'e self, visit: &mut dyn FnMut(&'e Self)) {
        visit(self);
        let mut enter = |part: &'e Self| part.visit(visit);
        match self {
            Self::Scalar(_) | Self::Name(_) | Self::Variable(_) | Self::Raw(_) => {}
            Self::List(parts) | Self::All(parts) | Self::Any(parts) => parts.iter().for_each(enter),
            Self::Map(entries) => entries.iter().for_each(|(_, value)| enter(value)),
            Self::Index { of: left, key: right, .. } | Self::Binary(left, _, right) => {
                [&**left, right].into_iter().for_each(enter)
            }
            Self::Call { on, arguments, .. } => {
                on.as_deref().into_iter().chain(arguments).for_each(enter)
            }
            Self::Loop { over, body, .. } => [&**over].into_iter().chain(body).for_each(enter),
            Self::Not(inner) => enter(inner),
            Self::If(parts) => parts.iter().for_each(enter),
        }
    }
}
