apiVersion: fieldfence/v1
cases:
- name: an unconfirmed delete is refused
  user: alice
  operation: delete
  oldObject: &widget
    {apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {size: 1}}
  expect: deny
  message: confirm-delete to yes first
- name: so is a dangling owner
  user: alice
  oldObject: *widget
  patch: {metadata: {ownerReferences: [{apiVersion: v1, kind: Namespace, name: gone, uid: "1"}]}}
  expect: deny
  message: ownerReferences
- name: a user confirms
  user: alice
  oldObject: *widget
  patch: {metadata: {annotations: {example.com/confirm-delete: "yes"}}}
  expect: allow
- name: a confirmed delete passes
  user: alice
  operation: delete
  oldObject: {apiVersion: example.com/v1, kind: Widget, metadata: {name: a, annotations: {example.com/confirm-delete: "yes"}}, spec: {size: 1}}
  expect: allow
- name: another value does not confirm
  user: alice
  operation: delete
  oldObject: {apiVersion: example.com/v1, kind: Widget, metadata: {name: a, annotations: {example.com/confirm-delete: "no"}}, spec: {size: 1}}
  expect: deny
  message: delete
