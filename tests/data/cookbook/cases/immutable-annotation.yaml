apiVersion: fieldfence/v1
cases:
- name: a Pod is created with it
  user: alice
  object: &with
    {apiVersion: v1, kind: Pod, metadata: {name: a, annotations: {example.com/network: blue}}, spec: {containers: [{name: a, image: a}]}}
  expect: allow
- name: it cannot change
  user: alice
  oldObject: *with
  patch: &red {metadata: {annotations: {example.com/network: red}}}
  expect: deny
  message: example.com/network
- name: another annotation can
  user: alice
  oldObject: *with
  patch: {metadata: {annotations: {note: b}}}
  expect: allow
- name: all annotations cannot be removed
  user: alice
  oldObject: *with
  patch: {metadata: {annotations: null}}
  expect: deny
  message: example.com/network
- name: it cannot be added later
  user: alice
  oldObject: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a}]}}
  patch: *red
  expect: deny
  message: example.com/network
- name: it cannot change through status
  user: alice
  subresource: status
  oldObject: *with
  patch: *red
  expect: deny
  message: example.com/network
- name: nor through a Binding
  user: alice
  subresource: binding
  oldObject: *with
  object: {apiVersion: v1, kind: Binding, metadata: {name: a, annotations: {example.com/network: red}}, target: {name: node-1}}
  expect: deny
  message: example.com/network
