apiVersion: fieldfence/v1
cases:
- name: the operator writes it
  user: system:serviceaccount:example-system:operator
  oldObject: &fresh
    {apiVersion: v1, kind: Node, metadata: {name: a}}
  patch: &write {metadata: {annotations: {example.com/machine-id: b}}}
  expect: allow
- name: a user cannot
  user: alice
  oldObject: *fresh
  patch: *write
  expect: deny
  message: machine-id
- name: the operator cannot change it
  user: system:serviceaccount:example-system:operator
  oldObject: &written
    {apiVersion: v1, kind: Node, metadata: {name: a, annotations: {example.com/machine-id: a}}}
  patch: *write
  expect: deny
  message: machine-id
- name: nor remove it
  user: system:serviceaccount:example-system:operator
  oldObject: *written
  patch: {metadata: {annotations: null}}
  expect: deny
  message: machine-id
- name: nor change it through status
  user: system:serviceaccount:example-system:operator
  subresource: status
  oldObject: *written
  patch: *write
  expect: deny
  message: machine-id
- name: a user cordons the node
  user: alice
  oldObject: *written
  patch: {spec: {unschedulable: true}}
  expect: allow
