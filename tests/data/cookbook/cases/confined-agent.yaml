apiVersion: fieldfence/v1
cases:
- name: the agent labels a Node that has no labels or annotations
  user: system:serviceaccount:example-system:agent
  oldObject: &node
    {apiVersion: v1, kind: Node, metadata: {name: a}}
  patch: &own {metadata: {labels: {agent.example.com/gpu: "true"}}}
  expect: allow
- name: it does so through status
  user: system:serviceaccount:example-system:agent
  subresource: status
  oldObject: *node
  patch: *own
  expect: allow
- name: it cannot use a prefix that contains its own
  user: system:serviceaccount:example-system:agent
  oldObject: *node
  patch: {metadata: {labels: {not-agent.example.com/gpu: "true"}}}
  expect: deny
  message: nobody
- name: it cannot add an annotation
  user: system:serviceaccount:example-system:agent
  oldObject: *node
  patch: {metadata: {annotations: {agent.example.com/gpu: "true"}}}
  expect: deny
  message: nobody
- name: it cannot add an owner reference
  user: system:serviceaccount:example-system:agent
  oldObject: *node
  patch: {metadata: {ownerReferences: [{apiVersion: v1, kind: Namespace, name: gone, uid: "1"}]}}
  expect: deny
  message: ownerReferences
- name: it cannot add a finalizer
  user: system:serviceaccount:example-system:agent
  oldObject: *node
  patch: {metadata: {finalizers: [example.com/keep]}}
  expect: deny
  message: nobody
- name: it cannot cordon the Node
  user: system:serviceaccount:example-system:agent
  oldObject: *node
  patch: {spec: {unschedulable: true}}
  expect: deny
  message: nobody
- name: it cannot write status
  user: system:serviceaccount:example-system:agent
  subresource: status
  oldObject: *node
  patch: {status: {capacity: {cpu: "64"}}}
  expect: deny
  message: status
- name: it cannot delete the Node
  user: system:serviceaccount:example-system:agent
  operation: delete
  oldObject: *node
  expect: deny
  message: delete
- name: others are not confined
  user: alice
  oldObject: *node
  patch: {spec: {unschedulable: true}}
  expect: allow
