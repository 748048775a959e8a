apiVersion: fieldfence/v1
cases:
- name: a Namespace is created with it
  user: alice
  object: &shop
    {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {example.com/tenant: a}}}
  expect: allow
- name: it cannot change
  user: alice
  oldObject: *shop
  patch: &other {metadata: {labels: {example.com/tenant: b}}}
  expect: deny
  message: example.com/tenant
- name: another label can
  user: alice
  oldObject: *shop
  patch: {metadata: {labels: {team: b}}}
  expect: allow
- name: it cannot change through status
  user: alice
  subresource: status
  oldObject: *shop
  patch: *other
  expect: deny
  message: example.com/tenant
- name: nor through finalize
  user: alice
  subresource: finalize
  oldObject: *shop
  object: {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {example.com/tenant: b}}}
  expect: deny
  message: example.com/tenant
