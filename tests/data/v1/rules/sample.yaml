apiVersion: fieldfence/v1
name: sample
crds: [crds/gizmos.yaml]
principals:
  operator: {users: [operator], serviceAccounts: [ops/operator-*]}
  agent: {users: [agent]}
  sre: {groups: [sre]}
  collector: {users: [collector]}
breakGlass: sre
controlPlane: collector
rules:
- name: gizmos
  resource: gizmos.example.com
  version: v1
  because: Gizmos are managed.
  delete: operator
  fields:
    spec.image: {owner: operator, placeholder: none, because: The operator picks the image.}
    spec.zone: {owner: nobody, setOnCreate: anyone}
    spec.serial: {owner: operator, once: true, sensitive: true}
    spec.tier: {values: [gold, silver], reserved: {gold: operator}, required: true}
    spec["max-lag"]: [operator, agent]
    metadata.finalizers[=example.com/drain]: operator
    status: operator
  exclusive: [[spec.disk, spec.memory]]
  validations:
  - expression: object.spec.?size.orValue(0) <= 10
    message: a gizmo has a size of at most 10
    operations: [update]
  facade:
    group: provider.example.com
    kind: Part
    operatorSpec: {paused: {type: boolean}}
- name: workloads
  resource: [deployments.apps]
  match:
    names: [web-*]
    namespaces: [shop]
    labels: {managed: "true"}
    namespaceLabels: {tier: production}
  when: {metadata.annotations.state: [live, draining]}
  unless: {spec.paused: true}
  closeForAll: [scale]
  fields:
    metadata.annotations.state: operator
    spec.paused: operator
    spec.replicas: operator
    spec.template.spec.containers[name=proxy]: operator
    spec.template.spec.containers[name=*].workingDir: operator
- name: pods
  resource: pods
  match: {labels: {managed: "true"}}
  leaveOpen: [eviction, binding]
  delete: operator
  mode: warn
- name: agent
  resource: configmaps
  appliesTo: agent
  create: nobody
  fields:
    .: nobody
    metadata.labels["agent.example.com/*"]: agent
- name: everything
  resource: "*"
  match: {namespaces: [vault]}
  fields: {metadata.labels.owner: operator}
  mode: audit
