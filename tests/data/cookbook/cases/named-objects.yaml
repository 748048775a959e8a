apiVersion: fieldfence/v1
cases:
- name: a named object is created
  user: alice
  object: &named
    {apiVersion: v1, kind: ConfigMap, metadata: {name: trust-bundle, namespace: default}, data: {a: b}}
  expect: allow
- name: it cannot be changed
  user: alice
  oldObject: *named
  patch: {data: {a: c}}
  expect: deny
  message: nobody
- name: it cannot be deleted
  user: alice
  operation: delete
  oldObject: *named
  expect: deny
  message: delete
- name: nor with all others
  user: alice
  operation: deletecollection
  oldObject: *named
  expect: deny
  message: delete
- name: nor by the garbage collector, for a dangling owner
  user: alice
  oldObject: *named
  patch: {metadata: {ownerReferences: [{apiVersion: v1, kind: Namespace, name: gone, uid: "1"}]}}
  expect: deny
  message: ownerReferences
- name: nor can a Secret
  user: alice
  operation: delete
  oldObject: {apiVersion: v1, kind: Secret, metadata: {name: cluster-identity, namespace: default}}
  expect: deny
  message: delete
- name: a longer name is free
  user: alice
  operation: delete
  oldObject: {apiVersion: v1, kind: ConfigMap, metadata: {name: trust-bundle-2, namespace: default}}
  expect: allow
- name: so is the name in another namespace
  user: alice
  operation: delete
  oldObject: {apiVersion: v1, kind: ConfigMap, metadata: {name: trust-bundle, namespace: shop}}
  expect: allow
