# What would detach a workload from its operator.
apiVersion: fieldfence/v1
cases:
- name: a misspelt name does not create a container
  id: OVERRIDES-201
  user: alice
  oldObject: objects/server.yaml
  patch: {spec: {template: {spec: {containers: [{name: sever, image: "example.com/server:1.5"}]}}}}
  expect: deny
  message: Check the container's name.
- name: a user cannot replace the operator's container with the sidecar
  id: OVERRIDES-202
  user: alice
  oldObject: objects/server.yaml
  patch: [{op: replace, path: /spec/template/spec/containers/0/name, value: sidecar}]
  expect: deny
  message: spec.template.spec.containers
- name: a user cannot replace a container's command
  id: OVERRIDES-203
  user: alice
  oldObject: objects/agent.yaml
  patch: {spec: {template: {spec: {containers: [{name: agent, command: [sleep, infinity]}]}}}}
  expect: deny
  message: spec.template.spec.containers
- name: a user cannot drop the operator's arguments
  id: OVERRIDES-204
  user: alice
  oldObject: objects/server.yaml
  patch: {spec: {template: {spec: {containers: [{name: server, args: [--log-level=debug]}]}}}}
  expect: deny
  message: A patch replaces all arguments
- name: a user cannot override the operator's argument with a later one
  id: OVERRIDES-205
  user: alice
  oldObject: objects/agent.yaml
  patch: [{op: add, path: /spec/template/spec/containers/0/args/-, value: --operator-config=/tmp/mine}]
  expect: deny
  message: --operator-*
- name: a user cannot change the service account
  id: OVERRIDES-206
  user: alice
  oldObject: objects/server.yaml
  patch: {spec: {template: {spec: {serviceAccountName: admin}}}}
  expect: deny
  message: permissions are bound to this account
- name: a user cannot remove the node affinity
  id: OVERRIDES-207
  user: alice
  oldObject: objects/agent.yaml
  patch: {spec: {template: {spec: {affinity: null}}}}
  expect: deny
  message: chooses the nodes
- name: a user cannot mount a host path
  id: OVERRIDES-208
  user: alice
  oldObject: objects/agent.yaml
  patch: {spec: {template: {spec: {volumes: [{name: root, hostPath: {path: /}}]}}}}
  expect: deny
  message: The operator manages this workload.
- name: a user cannot remove the owner references
  id: OVERRIDES-209
  user: alice
  oldObject: objects/server.yaml
  patch: {metadata: {ownerReferences: null}}
  expect: deny
  message: metadata.ownerReferences
- name: a user cannot remove the label that marks the workload
  id: OVERRIDES-210
  user: alice
  oldObject: objects/server.yaml
  patch: {metadata: {labels: {app.kubernetes.io/managed-by: null}}}
  expect: deny
  message: app.kubernetes.io/managed-by
- name: nor remove it through status
  id: OVERRIDES-211
  user: alice
  subresource: status
  oldObject: objects/agent.yaml
  patch: {metadata: {labels: {app.kubernetes.io/managed-by: null}}}
  expect: deny
  message: app.kubernetes.io/managed-by
- name: a user cannot change a label with the operator's prefix
  id: OVERRIDES-212
  user: alice
  oldObject: objects/server.yaml
  patch: {metadata: {labels: {operator.example.com/component: other}}}
  expect: deny
  message: Use one of your own.
- name: a user cannot add an annotation with the operator's prefix
  id: OVERRIDES-213
  user: alice
  oldObject: objects/server.yaml
  patch: {metadata: {annotations: {operator.example.com/paused: "true"}}}
  expect: deny
  message: Use one of your own.
- name: nor such a label on the Pods
  id: OVERRIDES-214
  user: alice
  oldObject: objects/server.yaml
  patch: {spec: {template: {metadata: {labels: {operator.example.com/role: leader}}}}}
  expect: deny
  message: spec.template.metadata.labels
- name: nor remove such an annotation from the Pods
  id: OVERRIDES-215
  user: alice
  oldObject: objects/server.yaml
  patch: {spec: {template: {metadata: {annotations: null}}}}
  expect: deny
  message: spec.template.metadata.annotations
- name: a user cannot create a workload in the operator's name, with a selector of their choice
  id: OVERRIDES-216
  user: alice
  object: objects/server.yaml
  expect: deny
  message: The operator finds its Pods by it.
