//! Owned fields that would keep others from creating the object at all.

use super::{
    ownership::{Entry, Ownership},
    paths,
};
use crate::{
    diagnostic::{Diagnostic, Diagnostics},
    path::{Path, Pattern, Step},
    rules::Who,
    schema::{Added, Fill, Schema},
};

pub struct Creation<'a> {
    /// Who may create the object and is restricted by the rule.
    pub creators: Who,
    /// The schemas in which the server may fill in fields.
    pub schemas: Vec<&'a Schema>,
    /// False if owned fields are about to be made optional.
    pub heeds_required: bool,
}

impl Creation<'_> {
    pub fn check(&self, ownership: &Ownership, problems: &mut Diagnostics) {
        for entry in &ownership.entries {
            let (field, path) = (entry.field, entry.path());
            let shuts_others_out = field
                .owner
                .as_ref()
                .is_some_and(|owner| !owner.contains(&self.creators));
            if !shuts_others_out
                || field.set_on_create.is_some()
                || entry.terms.is_none()
                || ownership
                    .target
                    .discards_on_create(std::slice::from_ref(path))
            {
                continue;
            }
            let inside = ownership
                .owning()
                .map(|(inner, _)| inner.path())
                .filter(|inner| *inner != path && path.contains(inner));
            // Giving away metadata does not let anyone create an object whose spec is owned.
            let inside =
                inside.filter(|inner| !(path.steps.is_empty() && inner.starts_with(&["metadata"])));
            let inside: Vec<_> = inside
                .map(|inner| &inner.steps[path.steps.len()..])
                .collect();
            let mut filled = self
                .schemas
                .iter()
                .filter_map(|schema| unforeseen(schema, &Path::default(), &path.steps, &inside));
            if let Some(filled) = filled.next() {
                let problem = Diagnostic::new(format!(
                    "the server may fill in `{filled}` by itself, so others could not create the object"
                ));
                let help = format!(
                    "give `{filled}` a `setOnCreate: anyone`, or limit `create` to its owner"
                );
                problems.push(problem.at(&field.at.span).help(help));
            } else if self.heeds_required && inside.is_empty() && must_be_sent(ownership, entry) {
                let problem = Diagnostic::new(format!(
                    "the schema requires `{}`, so others could not create the object",
                    field.at.text
                ));
                let help = "give it a `placeholder` or `setOnCreate`, limit `create` to its owner, or make it optional with `fieldfence crd relax`";
                problems.push(problem.at(&field.at.span).help(help));
            }
        }
    }
}

fn must_be_sent(ownership: &Ownership, entry: &Entry) -> bool {
    let path = entry.path();
    let schemas: Vec<_> = paths::along(ownership.target.schema(), path).collect();
    let is_needed = |(index, schema): (usize, &&Schema)| {
        schema.required || (index == 0 && path.steps.len() > 1 && path.starts_with(&["spec"]))
    };
    // Go's zero value is no default that a required field can be left with.
    let has_default = |schema: &Schema| schema.fill().is_some() && !schema.is_builtin();
    entry.field.placeholder.is_none()
        && entry
            .schema
            .is_some_and(|schema| schema.required && !has_default(schema))
        && schemas.iter().enumerate().all(is_needed)
}

/// A field that the server may fill in unforeseeably, and that the path with `steps` left owns.
/// `inside` holds the rest of each more specific path: others can make what leads to those.
fn unforeseen(schema: &Schema, at: &Path, steps: &[Step], inside: &[&[Step]]) -> Option<Path> {
    if schema.is_foreseeable() || (steps.is_empty() && inside.iter().any(|rest| rest.is_empty())) {
        return None;
    }
    if schema.fill() == Some(&Fill::Unforeseeable) {
        let is_owned = |entry: Step| match steps.first() {
            Some(step) => at.then(step.clone()).overlap(&at.then(entry)).is_some(),
            None => !inside
                .iter()
                .any(|rest| matches!(rest, [step] if step.contains(&entry))),
        };
        return schema
            .added
            .is_none_or(|added| entries(schema, added).any(is_owned))
            .then(|| at.clone());
    }
    if let Some((step, rest)) = steps.split_first() {
        return unforeseen(
            paths::descend(schema, step)?,
            &at.then(step.clone()),
            rest,
            inside,
        );
    }
    let filled = schema
        .properties()
        .iter()
        .filter(|(_, child)| !inside.is_empty() && child.fill() == Some(&Fill::Unforeseeable));
    let on_the_way = inside.iter().filter_map(|rest| rest.first().cloned());
    filled
        .map(|(name, _)| Step::field(name))
        .chain(on_the_way)
        .find_map(|step| {
            let inside = inside
                .iter()
                .filter_map(|rest| rest.split_first())
                .filter(|(first, _)| first.contains(&step));
            let inside: Vec<_> = inside.map(|(_, rest)| rest).collect();
            unforeseen(paths::descend(schema, &step)?, &at.then(step), &[], &inside)
        })
}

fn entries(schema: &Schema, added: Added) -> impl Iterator<Item = Step> {
    added
        .names
        .iter()
        .map(|name| Pattern::new(name))
        .map(move |value| match added.key {
            Some(key) => Step::Item {
                key: key.to_owned(),
                value,
            },
            None if schema.items().is_some() => Step::Member(value),
            None => Step::Key(value),
        })
}
