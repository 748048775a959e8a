apiVersion: fieldfence/v1
cases:
- name: what other files give is gone
  object: {apiVersion: v1, kind: Secret, metadata: {name: a, namespace: shop}}
  expect: error
  message: no params found
