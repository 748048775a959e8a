//! How releases before 1.34 differ in what admission sees.

use serde_json::Value;

use super::Context;

/// Fields that were null when left out, and the first release that leaves them out too.
#[rustfmt::skip]
const ONCE_NULL: &[(&str, &str, u32)] = &[
    ("batch.v1.PodFailurePolicyOnExitCodesRequirement", "containerName", 31),
    ("batch.v1.PodFailurePolicyRule", "onExitCodes", 31),
    ("batch.v1.PodFailurePolicyRule", "onPodConditions", 31),
    ("meta.v1.ObjectMeta", "creationTimestamp", 34),
];

/// Fields that were dropped, and the first release that has their feature on by default.
#[rustfmt::skip]
const ONCE_DROPPED: &[(&str, &str, u32)] = &[
    ("apiextensions.v1.CustomResourceDefinitionVersion", "selectableFields", 31),
    ("core.v1.Container", "resizePolicy", 33),
    ("core.v1.NodeStatus", "features", 33),
    ("core.v1.NodeStatus", "runtimeHandlers", 31),
    ("core.v1.PersistentVolumeClaimSpec", "volumeAttributesClassName", 34),
    ("core.v1.PersistentVolumeSpec", "volumeAttributesClassName", 34),
    ("core.v1.PodAffinityTerm", "matchLabelKeys", 31),
    ("core.v1.PodAffinityTerm", "mismatchLabelKeys", 31),
    ("core.v1.PodSecurityContext", "seLinuxChangePolicy", 33),
    ("core.v1.PodSecurityContext", "supplementalGroupsPolicy", 33),
    ("core.v1.PodSpec", "hostUsers", 33),
    ("core.v1.PodSpec", "resourceClaims", 34),
    ("core.v1.PodSpec", "resources", 34),
    ("core.v1.ResourceRequirements", "claims", 34),
    ("core.v1.ServiceSpec", "trafficDistribution", 31),
    ("core.v1.VolumeMount", "recursiveReadOnly", 31),
    ("discovery.v1.EndpointHints", "forNodes", 34),
];

/// Turns an object that was decoded as 1.34 would into what the chosen release makes of it.
pub fn adjust(object: &mut Value, context: &Context) {
    if context.minor >= 34 || context.resource.is_custom() {
        return;
    }
    context.version.schema().visit_mut(object, &mut |value, schema| {
        let (Value::Object(map), Some(definition)) = (value, &schema.definition) else {
            return;
        };
        let applies =
            |(known, _, until): &&(&str, &str, u32)| context.minor < *until && known == definition;
        for (_, name, _) in ONCE_NULL.iter().filter(applies) {
            map.entry(*name).or_insert(Value::Null);
        }
        for (_, name, _) in ONCE_DROPPED.iter().filter(applies) {
            map.remove(*name);
        }
    });
}
