apiVersion: fieldfence/v1
cases:
- name: a user cannot change the spec
  user: alice
  oldObject: &mirrored
    {apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {replicas: 2, authority: Other}, status: {authority: Other}}
  patch: {spec: {replicas: 3}}
  expect: deny
  message: spec
- name: a user asks for the authority back
  user: alice
  oldObject: *mirrored
  patch: {spec: {authority: This}}
  expect: allow
- name: a user cannot take it through status
  user: alice
  subresource: status
  oldObject: *mirrored
  patch: {status: {authority: This}}
  expect: deny
  message: status.authority
- name: a user cannot add a label with one prefix
  user: alice
  oldObject: *mirrored
  patch: {metadata: {labels: {example.com/a: b}}}
  expect: deny
  message: example.com/*
- name: nor with the other
  user: alice
  oldObject: *mirrored
  patch: {metadata: {labels: {other.example.com/a: b}}}
  expect: deny
  message: other.example.com/*
- name: a user adds any other label
  user: alice
  oldObject: *mirrored
  patch: {metadata: {labels: {team: b}}}
  expect: allow
- name: a user cannot scale to zero
  user: alice
  subresource: scale
  oldObject: *mirrored
  patch: {spec: {replicas: 0}}
  expect: deny
  message: spec
- name: the operator scales
  user: system:serviceaccount:example-system:operator
  subresource: scale
  oldObject: *mirrored
  patch: {spec: {replicas: 0}}
  expect: allow
- name: a user changes the spec while the rule is off
  user: alice
  oldObject: {apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {replicas: 2}, status: {authority: This}}
  patch: {spec: {replicas: 3}}
  expect: allow
