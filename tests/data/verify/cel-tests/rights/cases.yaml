apiVersion: fieldfence/v1
given:
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: approver}
  aggregationRule: {clusterRoleSelectors: [{matchLabels: {approves: "true"}}]}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: config-map-approver, labels: {approves: "true"}}
  rules: [{apiGroups: [""], resources: [configmaps], verbs: [approve]}]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: {name: approver}
  roleRef: {kind: ClusterRole, name: approver}
  subjects: [{kind: Group, name: approvers}]
cases:
- name: a create in another namespace gives no right here
  user: ann
  groups: [approvers]
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop}}
  expect: allow
- name: a delete of one object gives no right to others
  user: ann
  groups: [approvers]
  operation: delete
  oldObject: &stored {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}
  expect: allow
- name: a given role counts, through aggregation
  user: ann
  groups: [approvers]
  oldObject: *stored
  patch: {data: {a: b}}
  expect: allow
- name: a role beyond the user's own rights reaches admission
  user: bob
  object:
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    metadata: {name: reader}
    rules: [{apiGroups: [""], resources: [configmaps], verbs: [list]}]
  expect: deny
  message: not an approver
