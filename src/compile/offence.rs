//! When a request breaks a check.

use super::{
    exemption::Excuse,
    expression::{Expr, FALSE, TRUE, all, any, literal, name},
    place::{Exception, Place, Precision, Test},
    side_door::shown_at,
    spot::Spot,
    text::is,
    variables::Names,
};
use crate::{
    path::Path,
    request::Operation::{self, Create, Delete, Update},
    rules::{Claim, Demand, Raw, Region, SideDoor, Target, Who},
};

/// One way to break a check.
pub struct Offence {
    /// Whether the requester is restricted.
    pub by: Expr,
    pub operations: Vec<Operation>,
    pub deed: Expr,
}

/// How the checks on one target are said in one policy.
pub struct Offences<'a> {
    pub target: &'a Target,
    pub door: Option<SideDoor>,
    /// Whether to judge the object as if it were new, whatever the old one holds.
    pub from_nothing: bool,
    pub excuses: &'a [Excuse],
    pub precision: Precision,
    pub names: Names<'a>,
}

impl<'a> Offences<'a> {
    /// For raw CEL, the requests that it is asked about.
    pub fn of(&self, demand: &'a Demand) -> Vec<Offence> {
        let writes = if self.target.discards_on_create(demand.paths()) {
            &[Update][..]
        } else {
            &[Create, Update]
        };
        let mut offences = match demand {
            Demand::Create(who) => vec![self.offence(who, &[Create], TRUE)],
            Demand::Delete(who) => vec![self.offence(who, &[Delete], TRUE)],
            Demand::Own(claim) => self.trespasses(claim, writes),
            Demand::Values { region, allowed } => {
                let is_barred = |place: &Place| {
                    all([
                        place.new.is_present(),
                        !place.new.is_one_of(allowed),
                        place.differs_unexcused(),
                        !place.holds_default.clone(),
                    ])
                };
                // Leaving out a forbidden field is all that anyone can do, and the server then fills it in.
                let root = Place { heeds_defaults: allowed.is_empty(), ..self.root(region) };
                vec![self.offence(&Who::NOBODY, writes, self.constrained(root, region, &is_barred))]
            }
            Demand::Reserved { region, values, who } => {
                let takes = |place: &Place| {
                    all([
                        place.new.is_one_of(values),
                        place.differs_unexcused(),
                        !place.defaulted.clone(),
                    ])
                };
                vec![self.offence(who, writes, self.constrained(self.root(region), region, &takes))]
            }
            Demand::Required(path) => {
                vec![self.offence(&Who::NOBODY, writes, self.goes_missing(path))]
            }
            Demand::Exclusive(paths) => {
                vec![self.offence(&Who::NOBODY, writes, self.come_together(paths))]
            }
            Demand::Raw(raw) => {
                vec![self.offence(&Who::NOBODY, &raw.operations, self.is_asked(raw))]
            }
        };
        offences.retain(|offence| offence.by != FALSE && offence.deed != FALSE);
        offences
    }

    fn offence(&self, allowed: &Who, operations: &[Operation], deed: Expr) -> Offence {
        let operations = match self.door {
            None => operations.to_vec(),
            Some(SideDoor::Scale) => vec![Update],
            Some(SideDoor::Eviction | SideDoor::Binding) => vec![Create],
        };
        Offence { by: !is(allowed, self.names), operations, deed }
    }

    fn trespasses(&self, claim: &'a Claim, writes: &[Operation]) -> Vec<Offence> {
        let (region, owner) = (&claim.region, &claim.owner);
        let changes = self.anywhere_in(&self.root(region), region, &Place::is_changed);
        if self.door.is_some() {
            // A side door does not show whether the field is set. Only an unbound Pod can be bound.
            let is_final = claim.once && region.path != Path::of(["spec", "nodeName"]);
            let allowed = if is_final { Who::NOBODY } else { owner.clone() };
            return vec![self.offence(&allowed, writes, changes)];
        }
        let version = name("request").field("requestResource").field("version");
        let erases = version.is_in(&literal(claim.erased_through.clone()));
        let mut offences = Vec::new();
        let is_create_alike = claim.set_on_create.is_nobody()
            && claim.placeholder.is_none()
            && claim.region_on_create == *region;
        if is_create_alike && erases == FALSE {
            offences.push(self.offence(owner, writes, changes));
        } else {
            offences.push(self.offence(owner, &[Update], any([erases.clone(), changes])));
            let sets = all([
                literal(writes.contains(&Create)),
                !is(&claim.set_on_create, self.names),
                self.sets(claim),
            ]);
            offences.push(self.offence(owner, &[Create], sets));
        }
        if claim.once && !owner.is_nobody() {
            let resets = self.constrained(self.root(region), region, &|place| {
                all([place.was_set(), place.is_changed()])
            });
            offences.push(self.offence(&Who::NOBODY, &[Update], any([erases, resets])));
        }
        offences
    }

    /// Whether a create gives the field anything but its placeholder.
    fn sets(&self, claim: &'a Claim) -> Expr {
        let root = Self { from_nothing: true, ..*self }.root(&claim.region_on_create);
        root.any_at(&claim.region.path.steps, &|place| {
            let Some(placeholder) = claim
                .placeholder
                .as_ref()
                .filter(|_| place.may_loop() || place.exceptions.is_empty())
            else {
                return place.is_changed();
            };
            let is_other = match place.exceptions.is_empty() {
                true => !place.new.is_one_of(std::slice::from_ref(placeholder)),
                false => Place {
                    depth: place.depth + 1,
                    ..place.with(
                        Spot::Value(literal(placeholder.clone()).dynamic()),
                        place.new.clone(),
                    )
                }
                .is_changed(),
            };
            all([place.is_changed(), is_other])
        })
    }

    /// Items can be paired for such a test only exactly. Short of that, any change is suspect.
    fn constrained(&self, root: Place<'a>, region: &'a Region, test: Test<'_, 'a>) -> Expr {
        let is_plain =
            region.except.is_empty() && region.path.steps.iter().all(|step| step.name().is_some());
        if self.precision != Precision::Exact && !is_plain {
            return self.anywhere_in(&root, region, &Place::differs);
        }
        self.anywhere_in(&root, region, test)
    }

    fn anywhere_in(&self, root: &Place<'a>, region: &'a Region, test: Test<'_, 'a>) -> Expr {
        let steps = region.path.steps.as_slice();
        let Some(door) = self.door else {
            return root.any_at(steps, test);
        };
        let reached = shown_at(door, self.target)
            .into_iter()
            .filter(|(field, ..)| region.reaches(&Path::of(field)));
        any(reached.map(|(field, old, new)| {
            let place = field
                .iter()
                .fold(root.with(Spot::Absent, Spot::Absent), |place, name| place.field(name));
            place.with(old, new).any_at(steps.get(field.len()..).unwrap_or_default(), test)
        }))
    }

    /// The old and the new object.
    pub fn objects(&self) -> Place<'a> {
        Place::new(
            if self.from_nothing { Spot::Absent } else { Spot::Object(name("oldObject")) },
            Spot::Value(name("object")),
            self.target.schema(),
            self.names,
        )
    }

    fn root(&self, region: &'a Region) -> Place<'a> {
        let written = region.except.iter().map(|path| Exception { steps: &path.steps, when: TRUE });
        let excused = self
            .excuses
            .iter()
            .filter(|excuse| excuse.alters.iter().any(|path| region.reaches(path)));
        let excused = excused
            .map(|excuse| Exception { steps: &excuse.path.steps, when: excuse.when.clone() });
        Place {
            exceptions: written.chain(excused).collect(),
            precision: self.precision,
            heeds_defaults: true,
            ..self.objects()
        }
    }

    fn is_asked(&self, raw: &Raw) -> Expr {
        let is_status =
            name("request").maybe("subResource").or_value(literal("")).equals(&literal("status"));
        let cleans_up =
            self.excuses.iter().filter(|excuse| excuse.cleans_up).map(|excuse| excuse.when.clone());
        let is_update = name("request").field("operation").equals(&literal(Update.as_str()));
        all([
            any([literal(raw.on_status), !is_status]),
            !all([literal(raw.operations.contains(&Update)), is_update, any(cleans_up)]),
        ])
    }
}
