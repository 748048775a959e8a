apiVersion: fieldfence/v1
cases:
- name: the daemon writes its own
  user: system:serviceaccount:example-system:daemon
  extra: {authentication.kubernetes.io/node-name: [node-1]}
  oldObject: &own
    {apiVersion: example.com/v1, kind: Widget, metadata: {name: node-1}, spec: {size: 1}}
  patch: {spec: {size: 2}}
  expect: allow
- name: it creates its own
  user: system:serviceaccount:example-system:daemon
  extra: {authentication.kubernetes.io/node-name: [node-1]}
  object: *own
  expect: allow
- name: it cannot write another node's
  user: system:serviceaccount:example-system:daemon
  extra: {authentication.kubernetes.io/node-name: [node-1]}
  oldObject: &other
    {apiVersion: example.com/v1, kind: Widget, metadata: {name: node-2}, spec: {size: 1, replicas: 1}}
  patch: {spec: {size: 2}}
  expect: deny
  message: named after its node
- name: nor its status
  user: system:serviceaccount:example-system:daemon
  extra: {authentication.kubernetes.io/node-name: [node-1]}
  subresource: status
  oldObject: *other
  patch: {status: {ready: true}}
  expect: deny
  message: named after its node
- name: nor scale it
  user: system:serviceaccount:example-system:daemon
  extra: {authentication.kubernetes.io/node-name: [node-1]}
  subresource: scale
  oldObject: *other
  patch: {spec: {replicas: 0}}
  expect: deny
  message: spec.replicas
- name: nor delete it
  user: system:serviceaccount:example-system:daemon
  extra: {authentication.kubernetes.io/node-name: [node-1]}
  operation: delete
  oldObject: *other
  expect: deny
  message: named after its node
- name: a token with no node writes nothing
  user: system:serviceaccount:example-system:daemon
  oldObject: *own
  patch: {spec: {size: 2}}
  expect: deny
  message: named after its node
- name: others are not confined
  user: alice
  oldObject: *other
  patch: {spec: {size: 2}}
  expect: allow
