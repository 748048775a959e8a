//! Finds known secrets in other text.

use std::{borrow::Cow, collections::BTreeMap};

use serde_json::Value;

/// The texts that were hidden in some objects, each with its stand-in.
#[derive(Default)]
pub struct Secrets(BTreeMap<String, String>);

impl Secrets {
    pub(super) fn insert(&mut self, secret: String, stand_in: String) {
        self.0.insert(secret, stand_in);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn extend(&mut self, others: Self) {
        self.0.extend(others.0);
    }

    /// Forgets the texts that turn out to be no secret.
    pub fn retain(&mut self, is_secret: impl Fn(&str) -> bool) {
        self.0.retain(|text, _| is_secret(text));
    }

    /// A message with `[redacted]` for each secret. A short one counts only as a whole word.
    ///
    /// The server trims messages, quotes them in JSON and cuts them short, so those forms count too.
    pub fn scrub<'a>(&self, message: &'a str) -> Cow<'a, str> {
        let forms = self.0.keys().flat_map(|secret| {
            let quoted = Value::from(secret.trim()).to_string();
            let quoted = quoted[1..quoted.len() - 1].to_owned();
            let for_html =
                (quoted.replace('<', "\\u003c").replace('>', "\\u003e")).replace('&', "\\u0026");
            let cut = cut_short(message, secret).to_owned();
            [secret.trim().to_owned(), quoted, for_html, cut]
        });
        let forms = Self(forms.map(|form| (form, String::new())).collect());
        forms.replace(message, 1, |_| "[redacted]")
    }

    /// Replaces the secrets of at least `shortest` bytes, the longer first.
    pub(super) fn replace<'a, 'b>(
        &'b self,
        text: &'a str,
        shortest: usize,
        with: impl Fn(&'b str) -> &'b str,
    ) -> Cow<'a, str> {
        const UNMISTAKABLE: usize = 6;
        let mut places = Vec::new();
        for (secret, stand_in) in self.0.iter().filter(|(secret, _)| secret.len() >= shortest) {
            let ranges = text.match_indices(secret).map(|(start, _)| start..start + secret.len());
            let ranges = ranges.filter(|range| {
                let in_word = text[..range.start].ends_with(char::is_alphanumeric)
                    || text[range.end..].starts_with(char::is_alphanumeric);
                secret.len() >= UNMISTAKABLE || !in_word
            });
            places.extend(ranges.map(|range| (range, stand_in.as_str())));
        }
        if places.is_empty() {
            return text.into();
        }
        places.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
        let (mut scrubbed, mut done) = (String::new(), 0);
        for (range, stand_in) in places {
            if range.start >= done {
                scrubbed.extend([&text[done..range.start], with(stand_in)]);
            }
            done = done.max(range.end);
        }
        (scrubbed + &text[done..]).into()
    }
}

/// The start of `secret`, if `message` ends with enough of it to be no chance. Else nothing.
fn cut_short<'a>(message: &'a str, secret: &str) -> &'a str {
    const ENOUGH: usize = 8;
    let start = &secret[..secret.ceil_char_boundary(ENOUGH)];
    let mut tails = message.match_indices(start).map(|(at, _)| &message[at..]);
    tails.find(|tail| secret.starts_with(tail)).unwrap_or_default()
}
