apiVersion: fieldfence/v1
cases:
- name: a user cannot change a locked one
  user: alice
  oldObject: &locked
    {apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {example.com/locked: "true"}}, data: {a: b}}
  patch: {data: {a: c}}
  expect: deny
  message: operator
- name: a user cannot unlock it
  user: alice
  oldObject: *locked
  patch: {metadata: {labels: null}}
  expect: deny
  message: example.com/locked
- name: a user cannot delete it
  user: alice
  operation: delete
  oldObject: *locked
  expect: deny
  message: delete
- name: the operator changes it
  user: system:serviceaccount:example-system:operator
  oldObject: *locked
  patch: {data: {a: c}}
  expect: allow
- name: a user changes any other
  user: alice
  oldObject: {apiVersion: v1, kind: ConfigMap, metadata: {name: b}}
  patch: {data: {a: c}}
  expect: allow
