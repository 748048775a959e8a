apiVersion: fieldfence/v1
cases:
- name: the operator creates one
  user: system:serviceaccount:example-system:operator
  object: &ours
    {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: gears.example.com},
      spec: {group: example.com, scope: Cluster, names: {kind: Gear, plural: gears},
        versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}
  expect: allow
- name: a user cannot
  user: alice
  object: *ours
  expect: deny
  message: create
- name: a user cannot change one
  user: alice
  oldObject: *ours
  patch: {spec: {names: {shortNames: [gr]}}}
  expect: deny
  message: operator
- name: a user cannot delete one
  user: alice
  operation: delete
  oldObject: *ours
  expect: deny
  message: delete
- name: a group with a similar name is free
  user: alice
  object:
    {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: gears.notexample.com},
      spec: {group: notexample.com, scope: Cluster, names: {kind: Gear, plural: gears},
        versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}
  expect: allow
