//! An object that a rule covers, and the edits that make others from it.

use std::{borrow::Cow, hash::BuildHasher, sync::Arc};

use foldhash::quality::FixedState;
use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::{
    Context,
    attempt::Attempt,
    cast::{Cast, FILLER},
    invent::{Before, least_flawed, rename},
    spot::{self, Finder},
};
use crate::{
    meaning::holds,
    object,
    path::{Path, Pattern},
    rules::{Condition, Demand, Fence, Label, Rule},
    schema::{Resource, Schema, Version},
};

/// The label that the server gives every Namespace.
const NAME_LABEL: &str = "kubernetes.io/metadata.name";

pub struct Subject<'a, 'r> {
    pub context: &'a Context<'r, 'a>,
    pub rule: &'r Rule,
    pub fence: &'r Fence,
    pub resource: &'r Resource,
    /// The one that the paths are written in.
    pub version: &'r Version,
    pub cast: Cast<'r>,
    pub seeds: Vec<Value>,
    /// In the rule's scope, with the rule on and its constraints met, as far as that can be.
    pub base: Arc<Value>,
    /// The base as the server decodes it.
    pub seen: Value,
    /// The version that requests are sent to. Nearly always the same as `version`.
    served: &'r Version,
}

impl<'a, 'r> Subject<'a, 'r> {
    /// `None` if no request could be read without a server to convert it.
    pub fn new(
        context: &'a Context<'r, 'a>,
        rule: &'r Rule,
        fence: &'r Fence,
        resource: &'r Resource,
    ) -> Option<Self> {
        let version = fence.target.version().unwrap_or(resource.preferred());
        let mut readable = [version].into_iter().chain(&resource.versions);
        let mut subject = Self {
            served: readable.find(|one| one.served && super::is_readable(fence, resource, one))?,
            seeds: context.seeds.of(resource, version),
            cast: Cast::new(context.file, rule),
            base: Arc::default(),
            seen: Value::Null,
            context,
            rule,
            fence,
            resource,
            version,
        };
        // A seed that the rule already covers is the most like the objects that it was written for.
        let is_covered = |seed: &&Value| {
            subject.in_scope(Value::clone(seed)) == subject.placed(Value::clone(seed))
        };
        let (covered, others): (Vec<_>, Vec<_>) = subject.seeds.iter().partition(is_covered);
        let starts = covered
            .into_iter()
            .chain(others)
            .cloned()
            .chain(std::iter::once_with(|| subject.made()));
        let base =
            least_flawed(starts.map(|start| subject.in_scope(start)), |base| subject.faults(base))?;
        subject.seen = subject.decoded(&base).unwrap_or_default();
        subject.base = Arc::new(base);
        Some(subject)
    }

    pub fn schema(&self) -> &'r Schema {
        self.version.schema()
    }

    pub fn finder<'f>(&'f self, object: &'f Value, except: &'f [Path]) -> Finder<'f> {
        Finder { inventor: &self.context.inventor, root: self.schema(), object, except }
    }

    pub fn put(&self, object: &mut Value, spot: &Path, value: Value) {
        self.context.inventor.put(object, Some(self.schema()), &spot.steps, value);
    }

    pub fn with(&self, object: &Value, spot: &Path, value: Value) -> Arc<Value> {
        let mut object = object.clone();
        self.put(&mut object, spot, value);
        self.named(object)
    }

    pub fn without(&self, object: &Value, spot: &Path) -> Arc<Value> {
        let mut object = object.clone();
        spot::remove(&mut object, &spot.steps);
        self.named(object)
    }

    /// With some value at the spot, unless it has one.
    pub fn having(&self, object: &Value, spot: &Path) -> Arc<Value> {
        let sample = || {
            self.context
                .inventor
                .sample(spot::schema_at(self.schema(), spot), self.room(object, spot))
        };
        self.with(object, spot, spot::get(object, spot).cloned().unwrap_or_else(sample))
    }

    /// A number for inventing a value at the spot that is unlike its neighbours.
    pub fn room(&self, object: &Value, spot: &Path) -> usize {
        let parent = spot::get(object, &spot::parent(spot));
        parent.and_then(Value::as_array).map_or(0, Vec::len)
    }

    /// `None` if the server could not even read it.
    pub fn decoded(&self, object: &Value) -> Option<Value> {
        let mut object = object.clone();
        object::decode(&mut object, self.schema()).ok().map(|()| object)
    }

    /// How many reasons a server would have to refuse it, of those that the base does not give.
    pub fn faults(&self, object: &Value) -> usize {
        let faults = |seen: Value| {
            self.context.inventor.validity.faults(
                &seen,
                Before::Valid(Some(&self.seen)),
                self.schema(),
            )
        };
        self.decoded(object).map_or(usize::MAX, faults)
    }

    /// The base with no more than others may create.
    pub fn bare(&self) -> Arc<Value> {
        let mut object = Value::clone(&self.base);
        for check in &self.fence.checks {
            if let Demand::Own(claim) = &check.demand
                && !(claim.owner.is_anyone() || claim.set_on_create.is_anyone())
            {
                match &claim.placeholder {
                    Some(value) => {
                        claim.region.path.visit_mut(&mut object, &mut |old| old.clone_from(value))
                    }
                    None => spot::remove(&mut object, &claim.region.path.steps),
                }
            }
        }
        Some(self.named(object))
            .filter(|bare| self.faults(bare) == 0)
            .unwrap_or_else(|| Arc::clone(&self.base))
    }

    pub fn in_served_version<'t>(&self, attempt: &'t Attempt) -> Cow<'t, Attempt> {
        match !self.version.served && attempt.new["apiVersion"] == *self.version.api_version() {
            true => Cow::Owned(attempt.in_version(self.served)),
            false => Cow::Borrowed(attempt),
        }
    }

    /// The Namespace that an attempt's object is in, if any rule reads one.
    pub fn namespace(&self, attempt: &Attempt) -> Option<Arc<Value>> {
        let name = attempt.new["metadata"]["namespace"]
            .as_str()
            .filter(|_| self.context.reads_namespaces)?;
        let mut labels =
            attempt.namespace_labels.clone().unwrap_or_else(|| self.namespace_labels());
        labels.insert(NAME_LABEL.into(), name.into());
        let metadata = json!({"name": name, "labels": labels});
        Some(Arc::new(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})))
    }

    pub fn namespace_labels(&self) -> Map<String, Value> {
        self.fence.scope.namespace_labels.iter().map(example).collect()
    }

    /// A namespace in scope. Where there is a choice, other labels give another.
    pub fn namespace_name(&self, labels: &Map<String, Value>) -> String {
        let scope = &self.fence.scope;
        let filler = match labels.is_empty() {
            true => FILLER.to_owned(),
            false => format!("{FILLER}-{:04x}", FixedState::default().hash_one(labels) as u16),
        };
        let names = narrowed(&scope.namespaces, &scope.namespace_labels);
        names.first().map_or(filler.clone(), |name| name.example(&filler))
    }

    /// Puts a value at the condition's path, or takes it away, so that the condition is false.
    pub fn falsify(&self, object: &mut Value, condition: &Condition) {
        let still_holds =
            |object: &Value| self.decoded(object).is_none_or(|seen| holds(condition, &seen));
        if !still_holds(object) {
            return;
        }
        let removed = self.without(object, &condition.path);
        let spot = self.finder(object, &[]).instances(&condition.path).swap_remove(0);
        let values = self.context.inventor.variants(spot::schema_at(self.schema(), &spot), 0);
        let changed = values.flat_map(|value| {
            [self.with(object, &spot, value.clone()), self.with(&removed, &spot, value)]
        });
        let candidates =
            changed.take(12).chain([Arc::clone(&removed)]).filter(|one| !still_holds(one));
        if let Some(best) = least_flawed(candidates, |one| self.faults(one)) {
            *object = Arc::unwrap_or_clone(best);
        }
    }

    /// Puts one of a condition's values at its path.
    pub fn satisfy(&self, object: &mut Value, condition: &Condition, value: &Value) {
        let spot = self.finder(object, &[]).instances(&condition.path).swap_remove(0);
        self.put(object, &spot, value.clone());
    }

    /// An edit to all of `metadata` leaves the object its name.
    fn named(&self, mut object: Value) -> Arc<Value> {
        if object["metadata"].get("name").is_none() {
            let own = &self.base["metadata"];
            let identity =
                json!({"metadata": {"name": own["name"], "namespace": own["namespace"]}});
            json_patch::merge(&mut object, &identity);
        }
        Arc::new(object)
    }

    /// With a label and an annotation, as real objects have: a policy that fails without them
    /// would seem to have no hole.
    fn made(&self) -> Value {
        let mut object = self.version.example().unwrap_or_else(|| {
            let (inventor, schema) = (&self.context.inventor, self.schema());
            let mut object = Value::from(inventor.blank(Some(schema), 0));
            if let Some(spec) = schema.child("spec") {
                object["spec"] = inventor.sample(Some(spec), 0);
            }
            object["apiVersion"] = self.version.api_version().into();
            object["kind"] = self.resource.kind.clone().into();
            object["metadata"] = json!({"name": "example"});
            object
        });
        let metadata = json!({"labels": {"team": "a"}, "annotations": {"contact": "a"}});
        json_patch::merge(&mut object["metadata"], &metadata);
        object
    }

    /// With a name, and in a namespace if it belongs in one.
    fn placed(&self, mut object: Value) -> Value {
        let metadata = &mut object["metadata"];
        metadata["name"] = metadata["name"].as_str().unwrap_or("example").into();
        match self.resource.namespaced {
            true => {
                metadata["namespace"] = metadata["namespace"].as_str().unwrap_or("default").into()
            }
            false => spot::remove(metadata, &Path::of(["namespace"]).steps),
        }
        object
    }

    fn in_scope(&self, object: Value) -> Value {
        let (mut object, scope) = (self.placed(object), &self.fence.scope);
        self.meet_constraints(&mut object);
        let is_matched = |patterns: &[Pattern], name: &Value| {
            patterns.is_empty() || patterns.iter().any(|pattern| pattern.matches_value(Some(name)))
        };
        let own_labels = if self.resource.kind == "Namespace" { &scope.labels[..] } else { &[] };
        let names = narrowed(&scope.names, own_labels);
        if !is_matched(&names, &object["metadata"]["name"]) {
            let examples = names.iter().cartesian_product([FILLER, "probe.example.com"]);
            let renamed = examples.map(|(name, filler)| {
                let mut object = object.clone();
                rename(&mut object, &name.example(filler));
                object
            });
            object = least_flawed(renamed, |one| self.faults(one)).unwrap_or(object);
        }
        let is_inside = scope.namespace_labels.is_empty()
            && is_matched(&scope.namespaces, &object["metadata"]["namespace"]);
        if self.resource.namespaced && !is_inside {
            object["metadata"]["namespace"] = self.namespace_name(&self.namespace_labels()).into();
        }
        for label in &scope.labels {
            let (key, value) = example(label);
            if !object["metadata"]["labels"]
                .get(&key)
                .is_some_and(|old| label.value.matches_value(Some(old)))
            {
                self.put(&mut object, &Path::of(["metadata", "labels", &key]), value);
            }
        }
        self.switch_on(&mut object);
        object
    }

    fn switch_on(&self, object: &mut Value) {
        let Fence { when, unless, .. } = self.fence;
        unless.iter().for_each(|condition| self.falsify(object, condition));
        for (index, condition) in when.iter().enumerate() {
            let candidates = condition.values.iter().map(|value| {
                let mut object = object.clone();
                self.satisfy(&mut object, condition, value);
                object
            });
            let is_on = |object: &Value| {
                self.decoded(object).is_some_and(|seen| {
                    when.iter().take(index + 1).all(|one| holds(one, &seen))
                        && !unless.iter().any(|one| holds(one, &seen))
                })
            };
            let found = [object.clone()].into_iter().chain(candidates).find(is_on);
            *object = found.unwrap_or_else(|| object.take());
        }
    }

    fn meet_constraints(&self, object: &mut Value) {
        for check in &self.fence.checks {
            match &check.demand {
                Demand::Required(path) => {
                    let spot = self.finder(object, &[]).instances(path).swap_remove(0);
                    *object = Arc::unwrap_or_clone(self.having(object, &spot));
                }
                Demand::Exclusive(paths) => {
                    let present = paths.iter().filter(|path| spot::get(object, path).is_some());
                    for path in present.skip(1).collect_vec() {
                        spot::remove(object, &path.steps);
                    }
                }
                _ => {}
            }
        }
        for check in &self.fence.checks {
            if let Demand::Values { region, allowed } = &check.demand {
                match allowed.first() {
                    None => spot::remove(object, &region.path.steps),
                    Some(first) => region.path.visit_mut(object, &mut |value| {
                        if !allowed.contains(value) {
                            value.clone_from(first);
                        }
                    }),
                }
            }
        }
    }
}

/// A key and a value that the label matches.
pub fn example(label: &Label) -> (String, Value) {
    (label.key.example(FILLER), label.value.example(FILLER).into())
}

/// A Namespace's name must also fit the label that copies it.
fn narrowed(names: &[Pattern], labels: &[Label]) -> Vec<Pattern> {
    match labels.iter().find(|label| label.key.literal() == Some(NAME_LABEL)) {
        None => names.to_vec(),
        Some(label) if names.is_empty() => vec![label.value.clone()],
        Some(label) => names.iter().filter_map(|name| name.overlap(&label.value)).collect(),
    }
}
