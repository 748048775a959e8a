apiVersion: fieldfence/v1
cases:
- name: a user cannot change it
  user: alice
  oldObject: &widget
    {apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {size: 1}}
  patch: {spec: {size: 2}}
  expect: deny
  message: operator
- name: the operator can
  user: system:serviceaccount:example-system:operator
  oldObject: *widget
  patch: {spec: {size: 2}}
  expect: allow
- name: a user cannot create one
  user: alice
  object: *widget
  expect: deny
  message: create
- name: a user cannot delete it
  user: alice
  operation: delete
  oldObject: *widget
  expect: deny
  message: delete
- name: a user cannot add a finalizer
  user: alice
  oldObject: *widget
  patch: {metadata: {finalizers: [example.com/keep]}}
  expect: deny
  message: operator
- name: a user cannot write status
  user: alice
  subresource: status
  oldObject: *widget
  patch: {status: {ready: true}}
  expect: deny
  message: status
- name: the garbage collector deletes it
  user: system:serviceaccount:kube-system:generic-garbage-collector
  operation: delete
  oldObject: *widget
  expect: allow
- name: the garbage collector removes its finalizer
  user: system:serviceaccount:kube-system:generic-garbage-collector
  oldObject: {apiVersion: example.com/v1, kind: Widget, metadata: {name: a, finalizers: [orphan]}, spec: {size: 1}}
  patch: {metadata: {finalizers: null}}
  expect: allow
