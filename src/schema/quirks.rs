//! What the server fills in that the snapshot cannot show: defaults that depend on another field or on
//! the kind, and what is added after decoding.

use serde_json::{Value, json};

use super::{Added, Fill, Schema};

/// Corrects a built-in property, as read from the snapshot.
pub fn adjust(definition: &str, name: &str, property: &mut Schema) {
    let place = property.place.as_deref().unwrap_or_default();
    let parent = definition.rsplit('.').next().unwrap_or(definition);
    if let Some(default) = default_in_type(parent, name).or_else(|| default_in_kind(place)) {
        property.default = Some(default);
    }
    if let Some(fill) = applied_by_code(parent, name, place) {
        property.default = None;
        property.later = fill;
    }
    if let Some((_, added)) = UNFORESEEABLE.iter().find(|(known, _)| *known == place) {
        property.later = Some(Fill::Unforeseeable);
        property.added = *added;
    }
    // Go would give a null for them, but no object without containers gets as far as admission.
    if (parent, name) == ("PodSpec", "containers") {
        property.default = None;
    } else if let Some(Fill::Constant(default)) = &mut property.default {
        drop_containers(default);
    }
    property.write_only = place == "Secret.stringData";
    property.omits_empty |= (parent, name) == ("ServicePort", "targetPort");
    property.disabled =
        DISABLED.contains(&(parent, name)) || place.ends_with(".containers[].restartPolicy");
}

fn drop_containers(default: &mut Value) {
    if let Some(fields) = default.as_object_mut() {
        fields.remove("containers");
        fields.values_mut().for_each(drop_containers);
    }
}

/// Fields that are retired, or behind a feature gate that 1.34 has off.
const DISABLED: &[(&str, &str)] = &[
    ("CSIDriverSpec", "nodeAllocatableUpdatePeriodSeconds"),
    ("Container", "restartPolicyRules"),
    ("DeploymentStatus", "terminatingReplicas"),
    ("Device", "allNodes"),
    ("Device", "allowMultipleAllocations"),
    ("Device", "bindingConditions"),
    ("Device", "bindingFailureConditions"),
    ("Device", "bindsToNode"),
    ("Device", "consumesCounters"),
    ("Device", "nodeName"),
    ("Device", "nodeSelector"),
    ("Device", "taints"),
    ("DeviceClassSpec", "extendedResourceName"),
    ("DeviceSubRequest", "capacity"),
    ("Endpoint", "deprecatedTopology"),
    ("EnvVarSource", "fileKeyRef"),
    ("ExactDeviceRequest", "capacity"),
    ("HPAScalingRules", "tolerance"),
    ("LeaseSpec", "preferredHolder"),
    ("LeaseSpec", "strategy"),
    ("Lifecycle", "stopSignal"),
    ("NodeSpec", "configSource"),
    ("NodeStatus", "config"),
    ("PodSpec", "hostnameOverride"),
    ("ReplicaSetStatus", "terminatingReplicas"),
    ("ResourceSliceSpec", "perDeviceNodeSelection"),
    ("ResourceSliceSpec", "sharedCounters"),
    ("RollingUpdateStatefulSetStrategy", "maxUnavailable"),
    ("VolumeProjection", "clusterTrustBundle"),
    ("VolumeProjection", "podCertificate"),
];

/// The values of a map of quantities, in the groups that default them.
pub fn rounds_to_milli(place: &str) -> bool {
    place.ends_with("[]")
        && !place.starts_with("RuntimeClass")
        && !place.starts_with("ResourceClaim")
}

pub fn is_foreseeable(place: &str) -> bool {
    !UNFORESEEABLE.iter().any(|(known, _)| {
        let below = known.strip_prefix(place);
        below.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    })
}

fn when(sibling: &'static str, one_of: &[&str], value: impl Into<Value>) -> Fill {
    Fill::When {
        sibling,
        one_of: one_of.iter().map(|text| json!(text)).collect(),
        value: value.into(),
    }
}

fn either(sibling: &'static str, present: Value, absent: Value) -> Fill {
    Fill::Either { sibling, present, absent }
}

const WITH_CLUSTER_IP: &[&str] = &["ClusterIP", "NodePort", "LoadBalancer"];

/// Defaults of a Go type, wherever it is used.
fn default_in_type(parent: &str, name: &str) -> Option<Fill> {
    let affinity = || json!({"timeoutSeconds": 10800});
    let rolling = |value| when("type", &["RollingUpdate"], value);
    Some(match (parent, name) {
        ("Container" | "EphemeralContainer", "imagePullPolicy") => {
            Fill::PullPolicy { image: "image" }
        }
        ("PodSpec", "serviceAccount") => Fill::Mirror("serviceAccountName"),
        ("NodeStatus", "allocatable") => Fill::Sibling("capacity"),
        ("ServicePort", "targetPort") => Fill::Sibling("port"),
        ("ServiceSpec", "internalTrafficPolicy") => when("type", WITH_CLUSTER_IP, "Cluster"),
        ("ServiceSpec", "allocateLoadBalancerNodePorts") => when("type", &["LoadBalancer"], true),
        ("ServiceSpec", "sessionAffinityConfig") => {
            let config = json!({"clientIP": affinity()});
            when("sessionAffinity", &["ClientIP"], config)
        }
        ("SessionAffinityConfig", "clientIP") => Fill::Constant(affinity()),
        ("ClientIPConfig", "timeoutSeconds") => Fill::Constant(json!(10800)),
        ("DeploymentStrategy", "rollingUpdate") => {
            rolling(json!({"maxSurge": "25%", "maxUnavailable": "25%"}))
        }
        ("DaemonSetUpdateStrategy", "rollingUpdate") => {
            rolling(json!({"maxSurge": 0, "maxUnavailable": 1}))
        }
        ("NetworkPolicySpec", "policyTypes") => {
            either("egress", json!(["Ingress", "Egress"]), json!(["Ingress"]))
        }
        ("Subject", "apiGroup") => when("kind", &["User", "Group"], "rbac.authorization.k8s.io"),
        ("ExactDeviceRequest" | "DeviceSubRequest", "count") => {
            when("allocationMode", &["ExactCount"], 1)
        }
        _ => return None,
    })
}

/// Defaults that a type has in one kind, and not in another: a Job's, but not a CronJob's template's.
fn default_in_kind(place: &str) -> Option<Fill> {
    let percent = || json!({"type": "Percent", "value": 100, "periodSeconds": 15});
    Some(Fill::Constant(match place {
        "DaemonSet.metadata" => json!({}),
        "HorizontalPodAutoscaler.spec.behavior.scaleDown.policies" => json!([percent()]),
        "HorizontalPodAutoscaler.spec.behavior.scaleUp.policies" => {
            json!([{"type": "Pods", "value": 4, "periodSeconds": 15}, percent()])
        }
        "HorizontalPodAutoscaler.spec.behavior.scaleUp.stabilizationWindowSeconds" => json!(0),
        "Job.spec.backoffLimit" => {
            return Some(either("backoffLimitPerIndex", json!(i32::MAX), json!(6)));
        }
        "Job.spec.completionMode" => json!("NonIndexed"),
        "Job.spec.manualSelector" | "Job.spec.suspend" => json!(false),
        "Job.spec.parallelism" => json!(1),
        "Job.spec.podReplacementPolicy" => {
            let (strict, lax) = (json!("Failed"), json!("TerminatingOrFailed"));
            return Some(either("podFailurePolicy", strict, lax));
        }
        "PersistentVolume.spec.persistentVolumeReclaimPolicy" => json!("Retain"),
        "PersistentVolume.spec.volumeMode" => json!("Filesystem"),
        "Pod.spec.enableServiceLinks" => json!(true),
        _ => return None,
    }))
}

/// Defaults whose condition no `Fill` can state, so that `object` applies them. Each comes with the
/// fill that covers all that the server may do, if there is one that is not the client's own choice.
fn applied_by_code(parent: &str, name: &str, place: &str) -> Option<Option<Fill>> {
    Some(match (parent, name) {
        ("Volume", "emptyDir") => None,
        ("ServiceSpec", "externalTrafficPolicy") => Some(when("type", WITH_CLUSTER_IP, "Cluster")),
        ("StatefulSetUpdateStrategy", "rollingUpdate") => {
            Some(when("type", &["RollingUpdate"], json!({"partition": 0})))
        }
        _ if place == "Job.spec.completions" => {
            Some(Fill::When { sibling: "parallelism", one_of: vec![json!(1)], value: json!(1) })
        }
        _ => return None,
    })
}

const fn entries(names: &'static [&'static str]) -> Option<Added> {
    Some(Added { key: None, names, with: &[], is_harmless: true })
}

const fn items(
    key: &'static str,
    names: &'static [&'static str],
    with: &'static [(&'static str, &'static str)],
) -> Option<Added> {
    let key = Some(key);
    Some(Added { key, names, with, is_harmless: false })
}

const TOKEN: &[&str] = &["kube-api-access-*"];
const TOKEN_VOLUME: Option<Added> = items("name", TOKEN, &[("projected", "*")]);
const TOKEN_MOUNT: Option<Added> = items(
    "name",
    TOKEN,
    &[("mountPath", "/var/run/secrets/kubernetes.io/serviceaccount"), ("readOnly", "true")],
);
const TOLERATIONS: Option<Added> = items(
    "key",
    &[NOT_READY, "node.kubernetes.io/unreachable"],
    &[("effect", "NoExecute"), ("operator", "Exists"), ("tolerationSeconds", "*")],
);
const JOB_LABELS: Option<Added> = entries(&[
    "batch.kubernetes.io/controller-uid",
    "batch.kubernetes.io/job-name",
    "controller-uid",
    "job-name",
]);
const LIMIT_RANGER: Option<Added> = entries(&["kubernetes.io/limit-ranger"]);
const NOT_READY: &str = "node.kubernetes.io/not-ready";

/// Where the server or its default admission plugins may write at create.
#[rustfmt::skip]
const UNFORESEEABLE: &[(&str, Option<Added>)] = &[
    ("APIService.status", None),
    ("CertificateSigningRequest.spec.extra", None),
    ("CertificateSigningRequest.spec.groups", None),
    ("CertificateSigningRequest.spec.uid", None),
    ("CertificateSigningRequest.spec.username", None),
    ("CustomResourceDefinition.spec.names.listKind", None),
    ("CustomResourceDefinition.spec.names.singular", None),
    ("CustomResourceDefinition.status.storedVersions", None),
    ("Ingress.spec.ingressClassName", None),
    ("Job.metadata.labels", JOB_LABELS),
    ("Job.spec.selector", None),
    ("Job.spec.template.metadata.labels", JOB_LABELS),
    ("LimitRange.spec.limits[].default", None),
    ("LimitRange.spec.limits[].defaultRequest", None),
    ("Namespace.spec.finalizers", entries(&["kubernetes"])),
    ("Node.spec.taints", Some(Added { key: Some("key"), names: &[NOT_READY], with: &[("effect", "NoSchedule")], is_harmless: true })),
    ("PersistentVolume.metadata.finalizers", entries(&["kubernetes.io/pv-protection"])),
    ("PersistentVolume.status.lastPhaseTransitionTime", None),
    ("PersistentVolumeClaim.metadata.finalizers", entries(&["kubernetes.io/pvc-protection"])),
    ("PersistentVolumeClaim.spec.storageClassName", None),
    ("Pod.metadata.annotations", LIMIT_RANGER),
    ("Pod.spec.containers[].resources.limits", None),
    ("Pod.spec.containers[].resources.requests", None),
    ("Pod.spec.containers[].volumeMounts", TOKEN_MOUNT),
    ("Pod.spec.imagePullSecrets", None),
    ("Pod.spec.initContainers[].resources.limits", None),
    ("Pod.spec.initContainers[].resources.requests", None),
    ("Pod.spec.initContainers[].volumeMounts", TOKEN_MOUNT),
    ("Pod.spec.overhead", None),
    ("Pod.spec.preemptionPolicy", None),
    ("Pod.spec.priority", None),
    ("Pod.spec.priorityClassName", None),
    ("Pod.spec.resources.requests", None),
    ("Pod.spec.serviceAccountName", None),
    ("Pod.spec.tolerations", TOLERATIONS),
    ("Pod.spec.volumes", TOKEN_VOLUME),
    ("Pod.status", None),
    ("ReplicationController.metadata.labels", Some(Added { key: None, names: &[], with: &[], is_harmless: false })),
    ("ReplicationController.spec.selector", None),
    ("Service.spec.clusterIP", None),
    ("Service.spec.clusterIPs", None),
    ("Service.spec.healthCheckNodePort", None),
    ("Service.spec.ipFamilies", None),
    ("Service.spec.ipFamilyPolicy", None),
    ("Service.spec.ports[].nodePort", None),
    ("VolumeAttributesClass.metadata.finalizers", entries(&["kubernetes.io/vac-protection"])),
];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::Catalog;

    #[test]
    fn each_unforeseeable_place_exists() {
        let catalog = Catalog::builtin();
        for (place, added) in UNFORESEEABLE {
            let (kind, path) = place.split_once('.').unwrap();
            let resource = catalog.resources().find(|one| one.kind == kind).unwrap();
            let top = resource.preferred().schema();
            let schema = path.split('.').fold(top, |schema, step| {
                let child = schema.child(step.trim_end_matches("[]")).expect(place);
                child.items().filter(|_| step.ends_with("[]")).unwrap_or(child)
            });
            assert_eq!(schema.fill(), Some(&Fill::Unforeseeable), "{place}");
            assert_eq!(schema.added, *added);
            assert!(!top.is_foreseeable());
        }
    }
}
