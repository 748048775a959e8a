apiVersion: fieldfence/v1
cases:
- name: a user changes another field
  user: alice
  oldObject: &widget
    {apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {image: a, endpoint: a, token: a, size: 1}}
  patch: {spec: {size: 2}}
  expect: allow
- name: a user cannot change one of the three
  user: alice
  oldObject: *widget
  patch: {spec: {endpoint: b}}
  expect: deny
  message: spec.endpoint
- name: the operator can
  user: system:serviceaccount:example-system:operator
  oldObject: *widget
  patch: {spec: {image: b, endpoint: b, token: b}}
  expect: allow
- name: a user creates a widget without them
  user: alice
  object: {apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {size: 1}}
  expect: allow
- name: a user cannot create a widget with them
  user: alice
  object: *widget
  expect: deny
  message: spec.token
- name: a user cannot delete it
  user: alice
  operation: delete
  oldObject: *widget
  expect: deny
  message: delete
- name: a user cannot write status
  user: alice
  subresource: status
  oldObject: *widget
  patch: {status: {ready: true}}
  expect: deny
  message: status
