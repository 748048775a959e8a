apiVersion: fieldfence/v1
cases:
- name: a user cannot create an account there
  user: alice
  object: &reserved {apiVersion: v1, kind: ServiceAccount, metadata: {name: robot, namespace: platform-logs}}
  expect: deny
  message: create
- name: a member of one of the groups can
  user: pat
  groups: [release-robots]
  object: *reserved
  expect: allow
- name: a user creates one elsewhere
  user: alice
  object: {apiVersion: v1, kind: ServiceAccount, metadata: {name: robot, namespace: my-platform-logs}}
  expect: allow
- name: the namespace gets its default account
  user: system:serviceaccount:kube-system:service-account-controller
  object: {apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: platform-logs}}
  expect: allow
- name: a user cannot create that account
  user: alice
  object: {apiVersion: v1, kind: ServiceAccount, metadata: {name: default, namespace: platform-logs}}
  expect: deny
  message: create
