//! Keeps secrets out of recordings and reports.
//!
//! A secret is replaced by a stand-in made from the order in which it was met, never from its
//! content. So equal stays equal, changed stays changed, and a guess cannot be checked.

mod sensitive;
mod stand_in;
#[cfg(test)]
mod tests;
mod walk;

use std::{borrow::Cow, collections::BTreeMap};

use itertools::Itertools;
use serde_json::Value;

pub use sensitive::{SENSITIVE_ANNOTATION, Secrecy, Sensitive};
use stand_in::StandIns;
use walk::Walk;

use crate::request::{Request, User};

/// One value gets one stand-in for as long as this lives.
#[derive(Default)]
pub struct Redactor(StandIns);

/// The texts that were hidden in some objects, each with its stand-in.
#[derive(Default)]
pub struct Secrets(BTreeMap<String, String>);

impl Redactor {
    /// Hides Secret data, tokens, private keys and sensitive paths in the objects of one request,
    /// and their copies there. `managedFields` goes too, since its keys quote values.
    pub fn hide(&mut self, objects: &mut [&mut Value], secrecy: &Secrecy) -> Secrets {
        // A copy may come before its original, so a first walk only finds the secrets.
        let none = Secrets::default();
        let mut walk = Walk::new(&mut self.0, secrecy, &none);
        objects.iter().for_each(|object| walk.object(&mut Value::clone(object)));
        let secrets = walk.found;
        let mut walk = Walk::new(&mut self.0, secrecy, &secrets);
        objects.iter_mut().for_each(|object| walk.object(object));
        secrets
    }

    /// Hides the secrets in a request's objects and user.
    pub fn hide_request(&mut self, request: &mut Request, secrecy: &Secrecy) -> Secrets {
        let mut objects = request.old_object.iter_mut().chain(&mut request.object).collect_vec();
        let mut secrets = self.hide(&mut objects, secrecy);
        secrets.extend(self.hide_user(&mut request.user));
        secrets
    }

    /// Hides the credentials that an authenticator may put in `extra`.
    pub fn hide_user(&mut self, user: &mut User) -> Secrets {
        let (secrecy, none) = (Secrecy::default(), Secrets::default());
        let mut walk = Walk::new(&mut self.0, &secrecy, &none);
        for (key, values) in &mut user.extra {
            values.iter_mut().for_each(|text| walk.named_text(key, text));
        }
        walk.found
    }
}

impl Secrets {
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
    fn replace<'a, 'b>(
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
