apiVersion: fieldfence/v1
cases:
- name: a user cannot delete the Namespace
  user: alice
  operation: delete
  oldObject: &namespace {apiVersion: v1, kind: Namespace, metadata: {name: payments}}
  expect: deny
  message: delete
- name: the platform can
  user: pat
  groups: [platform-admins]
  operation: delete
  oldObject: *namespace
  expect: allow
- name: a user cannot delete the CRD
  user: alice
  operation: delete
  oldObject: &definition ../../rules/crds/widgets.yaml
  expect: deny
  message: delete
- name: nor prune a field
  user: alice
  oldObject: *definition
  patch: [{op: remove, path: /spec/versions/0/schema/openAPIV3Schema/properties/spec}]
  expect: deny
  message: spec
- name: nor install it
  user: alice
  object: *definition
  expect: deny
  message: create
- name: nor hand it to the garbage collector
  user: alice
  oldObject: *definition
  patch: &dangling {metadata: {ownerReferences: [{apiVersion: v1, kind: Node, name: gone, uid: "1"}]}}
  expect: deny
  message: ownerReferences
- name: nor the Namespace
  user: alice
  oldObject: *namespace
  patch: *dangling
  expect: deny
  message: ownerReferences
