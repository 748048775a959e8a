apiVersion: fieldfence/v1
cases:
- name: nothing fails
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {none: x}}
  expect: allow
- name: an audit
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {audits: x}}
  expect: audit
  message: audits says no
- name: a warning outranks an audit
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {audits: x, warns: x}}
  expect: warn
  message: warns says no
- name: the first of two denials
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {first: x, second: x}}
  expect: deny
  message: first says no
- name: the second of two denials
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {first: x, second: x}}
  expect: deny
  message: second says no
- name: an error outranks a denial
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {first: x, breaks: x}}
  expect: error
  message: "no such key: missing"
