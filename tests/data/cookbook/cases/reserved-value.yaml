apiVersion: fieldfence/v1
cases:
- name: a user cannot set the value
  user: alice
  oldObject: &managed
    {apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {managementState: Managed}}
  patch: {spec: {managementState: Removed}}
  expect: deny
  message: Removed
- name: a user sets another
  user: alice
  oldObject: *managed
  patch: {spec: {managementState: Unmanaged}}
  expect: allow
- name: the operator sets it
  user: system:serviceaccount:example-system:operator
  oldObject: *managed
  patch: {spec: {managementState: Removed}}
  expect: allow
- name: a user edits a removed widget
  user: alice
  oldObject: &removed
    {apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {managementState: Removed}}
  patch: {spec: {size: 2}}
  expect: allow
- name: a user cannot create a widget with the value
  user: alice
  object: *removed
  expect: deny
  message: Removed
