//! What a denial says.

use itertools::Itertools;
use serde_json::Value;

use super::expression::{Expr, choose, function, literal};
use crate::{
    diagnostic::printable,
    path::Path,
    rules::{Check, Claim, Demand, Implication},
};

/// The server drops a longer message.
const MOST_BYTES: usize = 5120;
const SEPARATOR: &str = "; ";

/// One offence in a denial: what it is about, and the rest of the sentence.
#[derive(Clone)]
pub struct Complaint {
    subject: String,
    predicate: String,
}

impl Complaint {
    /// No value of a `sensitive` path is named.
    pub fn new(check: &Check, sensitive: &[Path]) -> Self {
        let is_secret = check
            .demand
            .paths()
            .iter()
            .any(|path| sensitive.iter().any(|secret| secret.overlap(path).is_some()));
        let mut predicate = match &check.demand {
            Demand::Create(who) | Demand::Delete(who) if who.is_nobody() => {
                " is open to nobody".to_owned()
            }
            Demand::Create(who) | Demand::Delete(who) => format!(" is open only to {who}"),
            Demand::Own(claim) => ownership(claim, check.implied_by, is_secret),
            Demand::Values { allowed, .. } if allowed.is_empty() => " must not be set".to_owned(),
            Demand::Values { allowed, .. } => format!(
                " must be {}",
                shown(allowed, is_secret).unwrap_or("one of the allowed values".into())
            ),
            Demand::Reserved { values, who, .. } => {
                format!(
                    " may be set to {} by {who} alone",
                    shown(values, is_secret).unwrap_or("this value".into())
                )
            }
            Demand::Required(_) => " is required".to_owned(),
            Demand::Exclusive(_) => " exclude each other".to_owned(),
            Demand::Raw(_) => String::new(),
        };
        predicate.extend(check.because.iter().map(|because| format!(": {because}")));
        let subject = if check.label == "." { "the whole object (.)" } else { &check.label };
        Self {
            subject: printable(subject).into_owned(),
            predicate: printable(&predicate).into_owned(),
        }
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.subject, self.predicate)
    }
}

fn ownership(claim: &Claim, implied_by: Option<Implication>, is_secret: bool) -> String {
    let reason = match implied_by {
        Some(Implication::Selector) => " puts objects under protection, and",
        Some(Implication::Switch) => " switches the protection, and",
        Some(Implication::Deletion) => " can get the object deleted, and",
        None => "",
    };
    let mut text = format!("{reason} is owned by {}", claim.owner);
    if claim.once {
        text += ", and is final once set";
    }
    if implied_by.is_none() && !claim.set_on_create.is_nobody() {
        text += &format!(" (on create, {} may set it)", claim.set_on_create);
    }
    if let Some(placeholder) = &claim.placeholder {
        text += &format!(
            " (on create, give {})",
            shown(std::slice::from_ref(placeholder), is_secret).unwrap_or("the placeholder".into())
        );
    }
    text
}

fn shown(values: &[Value], is_secret: bool) -> Option<String> {
    const LONGEST: usize = 400;
    Some(values.iter().join(" or ")).filter(|text| !is_secret && text.len() <= LONGEST)
}

/// One message for all the checks that a request breaks.
pub struct Denial<'c> {
    pub complaints: Vec<(&'c Expr, &'c Complaint)>,
}

impl Denial<'_> {
    /// A list with an entry for each check that is broken.
    pub fn entries(&self) -> Expr {
        let (none, is_long) = (Expr::List(Vec::new()), self.may_be_too_long());
        let entries = self.complaints.iter().map(|(is_broken, complaint)| match is_long {
            true => choose(
                (*is_broken).clone(),
                literal([complaint.subject.as_str(), &complaint.predicate]),
                none.clone(),
            ),
            false => choose((*is_broken).clone(), literal(complaint.text()), literal("")),
        });
        Expr::List(entries.collect()).filter("entry", |entry| entry.size().differs(&literal(0)))
    }

    /// Where the whole message would be dropped, it names only the paths, and as many as fit.
    pub fn message(&self, entries: &Expr) -> Expr {
        let join = |list: Expr, separator| list.call("join", [literal(separator)]);
        if !self.may_be_too_long() {
            return join(entries.clone(), SEPARATOR);
        }
        let full = join(entries.map("entry", |entry| join(entry, "")), SEPARATOR);
        let subjects = join(entries.map("entry", |entry| entry.at(literal(0))), ", ");
        let (opening, ending) = ("refused for: ", "...");
        let widest = self
            .complaints
            .iter()
            .flat_map(|(_, complaint)| complaint.subject.chars())
            .map(char::len_utf8)
            .max();
        let room = literal((MOST_BYTES - opening.len() - ending.len()) / widest.unwrap_or(1));
        let cut = subjects.call("substring", [literal(0), room.clone()]).plus(&literal(ending));
        let brief = literal(opening).plus(&choose(room.less_than(&subjects.size()), cut, subjects));
        choose(
            literal(MOST_BYTES).less_than(&function("bytes", [full.clone()]).size()),
            brief,
            full,
        )
    }

    fn may_be_too_long(&self) -> bool {
        self.complaints
            .iter()
            .map(|(_, complaint)| complaint.text().len() + SEPARATOR.len())
            .sum::<usize>()
            > MOST_BYTES
    }
}
