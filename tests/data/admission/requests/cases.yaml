apiVersion: fieldfence/v1
given:
- {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {stage: prod}}}
cases:
- name: a user is authenticated
  user: ann
  groups: [tenants]
  extra: {team: [blue]}
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: user}}
  expect: deny
  message: |-
    : tenants system:authenticated blue
- name: an account gets its groups
  user: system:serviceaccount:shop:robot
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: user}}
  expect: deny
  message: |-
    : system:serviceaccounts system:serviceaccounts:shop system:authenticated
- name: the anonymous user is not authenticated
  user: system:anonymous
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: user}}
  expect: deny
  message: |-
    : system:unauthenticated
- name: the options of a create
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: options}}
  expect: deny
  message: |-
    CreateOptions - -
- name: a patch has the options of an update
  oldObject: {apiVersion: v1, kind: ConfigMap, metadata: {name: options}}
  patch: {}
  expect: deny
  message: |-
    UpdateOptions - -
- name: the options of a delete
  oldObject: {apiVersion: v1, kind: ConfigMap, metadata: {name: options}}
  operation: delete
  options: {propagationPolicy: Orphan}
  expect: deny
  message: |-
    DeleteOptions Orphan -
- name: a Pod on no node has no grace period
  oldObject: {apiVersion: v1, kind: Pod, metadata: {name: options}, spec: {containers: [{name: c, image: i}]}}
  operation: delete
  expect: deny
  message: |-
    DeleteOptions - 0
- name: a Pod on a node has its own
  oldObject: {apiVersion: v1, kind: Pod, metadata: {name: options, namespace: shop}, spec: {nodeName: a, containers: [{name: c, image: i}]}}
  operation: delete
  expect: deny
  message: |-
    DeleteOptions - 30
- name: namespaceObject has no kind
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: namespace, namespace: shop}}
  expect: deny
  message: |-
    : shop prod Active false
- name: a Node is in no namespace
  object: {apiVersion: v1, kind: Node, metadata: {name: namespace}}
  expect: deny
  message: |-
    : nowhere null
- name: a Namespace is in itself, yet has no namespaceObject
  object: {apiVersion: v1, kind: Namespace, metadata: {name: namespace}}
  expect: deny
  message: |-
    : namespace null
- name: a generated name is known by now
  object: {apiVersion: v1, kind: Secret, metadata: {generateName: a-}}
  expect: deny
  message: |-
    : true 7
- name: a deletecollection has no name
  oldObject: {apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}
  operation: deletecollection
  expect: deny
  message: |-
    : false a
- name: an exec
  oldObject: &pod {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: c, image: i}]}}
  subresource: exec
  object: {apiVersion: v1, kind: PodExecOptions, command: [sh]}
  expect: deny
  message: |-
    CONNECT pods/exec a PodExecOptions [
- name: false options are absent
  oldObject: *pod
  subresource: attach
  object: {apiVersion: v1, kind: PodAttachOptions, stdin: false, stdout: true}
  expect: deny
  message: |-
    CONNECT pods/attach a PodAttachOptions false
- name: an eviction
  oldObject: *pod
  subresource: eviction
  expect: deny
  message: |-
    CREATE pods/eviction a Eviction
- name: a binding
  oldObject: *pod
  subresource: binding
  object: &binding {apiVersion: v1, kind: Binding, metadata: {name: a}, target: {name: node}}
  expect: deny
  message: |-
    CREATE pods/binding a Binding
- name: a binding as a resource of its own
  object: *binding
  expect: deny
  message: |-
    CREATE bindings/ a Binding
- name: a token
  oldObject: {apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}
  subresource: token
  expect: deny
  message: |-
    CREATE serviceaccounts/token a TokenRequest
