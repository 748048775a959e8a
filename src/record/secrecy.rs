//! What a rule file says of secrets.

use crate::{
    redact::Sensitive,
    rules::{Demand, RuleFile},
};

/// Adds a rule file's sensitive paths, and publishes the constants on which its verdicts turn.
pub fn add_sensitive(sensitive: &mut Sensitive, rules: &RuleFile) {
    for (_, fence) in rules.fences() {
        let (group, plural) = fence
            .target
            .resource
            .as_ref()
            .map_or(("*", "*"), |resource| (&resource.group, &resource.plural));
        fence.sensitive.iter().for_each(|path| sensitive.add(group, plural, path.clone()));
        let conditions =
            fence.when.iter().chain(&fence.unless).flat_map(|condition| &condition.values);
        let constants = fence.checks.iter().flat_map(|check| match &check.demand {
            Demand::Own(claim) => claim.placeholder.as_slice(),
            Demand::Values { allowed: values, .. } | Demand::Reserved { values, .. } => values,
            _ => &[],
        });
        conditions.chain(constants).for_each(|value| sensitive.publish(value));
        let steps =
            fence.checks.iter().flat_map(|check| check.demand.paths()).flat_map(|path| &path.steps);
        for item in
            steps.filter(|step| step.name().is_none()).filter_map(|step| step.pattern().literal())
        {
            sensitive.publish(&item.into());
        }
    }
}
