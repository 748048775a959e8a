apiVersion: fieldfence/v1
cases:
- name: validations within the budget
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: validations}, data: {text: xxxxxxxxxxxxxxxxxxxx}}
  expect: allow
- name: validations past it
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: validations}, data: &data {text: xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx}}
  expect: error
  message: |-
    denied request: validation failed due to running out of cost budget, no further validation rules will be run
- name: conditions have a smaller budget, which beats a false one
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: conditions}, data: *data}
  expect: error
  message: |-
    running out of cost budget
- name: messages are charged though nothing fails
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: messages}, data: *data}
  expect: error
  message: |-
    denied request: failed messageExpression: validation failed due to running out of cost budget
- name: a variable is charged once
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: shared}, data: *data}
  expect: allow
- name: under Ignore, running out hides a refusal
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: ignoring}, data: *data}
  expect: allow
