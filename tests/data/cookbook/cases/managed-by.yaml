apiVersion: fieldfence/v1
cases:
- name: a user cannot change a labelled object
  user: alice
  oldObject: &quota
    {apiVersion: v1, kind: ResourceQuota, metadata: {name: a, labels: {example.com/managed-by: operator}}, spec: {hard: {pods: "5"}}}
  patch: {spec: {hard: {pods: "50"}}}
  expect: deny
  message: operator
- name: the operator can
  user: system:serviceaccount:example-system:operator
  oldObject: *quota
  patch: {spec: {hard: {pods: "50"}}}
  expect: allow
- name: a user cannot strip the label
  user: alice
  oldObject: *quota
  patch: {metadata: {labels: null}}
  expect: deny
  message: example.com/managed-by
- name: nor through status
  user: alice
  subresource: status
  oldObject: *quota
  patch: {metadata: {labels: null}}
  expect: deny
  message: example.com/managed-by
- name: a user cannot delete it
  user: alice
  operation: delete
  oldObject: *quota
  expect: deny
  message: delete
- name: a controller writes its status
  user: system:serviceaccount:kube-system:resourcequota-controller
  subresource: status
  oldObject: *quota
  patch: {status: {used: {pods: "1"}}}
  expect: allow
- name: a cluster-scoped kind is locked too
  user: alice
  operation: delete
  oldObject: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: a, labels: {example.com/managed-by: operator}}}
  expect: deny
  message: delete
- name: an object without the label is free
  user: alice
  operation: delete
  oldObject: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}
  expect: allow
