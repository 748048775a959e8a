# Fields at which a server is particular, in ways that no schema says.
apiVersion: fieldfence/v1
name: particular
crds: [wrappers.yaml]
principals:
  operator: {users: [operator]}
rules:
- name: pod-security
  resource: namespaces
  match: {names: [team-*]}
  fields:
    metadata.labels["pod-security.kubernetes.io/enforce"]: {reserved: {privileged: operator}}
    metadata.labels["pod-security.kubernetes.io/*-version"]: operator
- name: approval
  resource: certificatesigningrequests.certificates.k8s.io
  fields:
    status.certificate: operator
    status.conditions[type=Approved]: operator
- name: balancers
  resource: services
  fields: {spec.loadBalancerSourceRanges: operator, spec.sessionAffinityConfig: operator}
- name: embedded
  resource: wrappers.example.com
  fields: {spec.manifest: operator, spec.template.spec.size: operator}
