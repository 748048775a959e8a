apiVersion: fieldfence/v1
given:
- {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
- {apiVersion: v1, kind: Namespace, metadata: {name: lab}}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: limits, namespace: shop}, data: {owner: ann}}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: more, namespace: shop}, data: {owner: bob}}
- {apiVersion: v1, kind: Node, metadata: {name: big}}
- {apiVersion: v1, kind: Secret, metadata: {name: key, namespace: shop}, stringData: {k: hunter2}}
cases:
- name: params come from the request's namespace
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: local, namespace: shop}}
  expect: deny
  message: |-
    ConfigMap of shop
- name: where there may be none
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: local, namespace: lab}}
  expect: error
  message: |-
    no params found
- name: a cluster-scoped request has no namespace to look in
  object: {apiVersion: v1, kind: Node, metadata: {name: local}}
  expect: error
  message: |-
    failed to configure binding: cannot use namespaced paramRef in policy binding that matches cluster-scoped resources
- name: with no paramRef, params is null
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: unreferenced}}
  expect: deny
- name: with no paramKind, paramRef is ignored
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: kindless}}
  expect: deny
  message: |-
    failed expression: false
- name: cluster-scoped params
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: global}}
  expect: deny
  message: |-
    denied request: big
- name: cluster-scoped params take no namespace
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: misplaced}}
  expect: error
  message: |-
    paramRef.namespace must not be provided for a cluster-scoped `paramKind`
- name: missing params deny through a Warn binding
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: warning}}
  expect: error
  message: |-
    denied request: failed to configure binding
- name: missing params under Ignore
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: ignoring}}
  expect: allow
- name: a kind that does not exist
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: unknown}}
  expect: error
  message: |-
    ValidatingAdmissionPolicy 'unknown' denied request: failed to configure policy: failed to find resource referenced by paramKind: 'example.com/v1, Kind=Limit'
- name: the empty selector takes one param
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: every}}
  expect: warn
  message: |-
    : ann
- name: and the other
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: every}}
  expect: warn
  message: |-
    : bob
- name: params are as the server stores them
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: defaulted}}
  expect: deny
  message: |-
    Opaque false
