apiVersion: fieldfence/v1
given:
- {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {stage: prod}}}
- {apiVersion: v1, kind: Namespace, metadata: {name: lab, labels: {stage: dev}}}
cases:
- name: a namespace that is selected
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: shop, labels: {test: prod}}}
  expect: deny
  message: |-
    'prod'
- name: a namespace that is not selected
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: lab, labels: {test: prod}}}
  expect: allow
- name: a namespace that is not given has no labels
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: elsewhere, labels: {test: prod}}}
  expect: allow
- name: a namespace selector never spares a cluster-scoped object
  object: {apiVersion: v1, kind: Node, metadata: {name: a, labels: {test: prod}}}
  expect: deny
  message: |-
    'prod'
- name: a new Namespace is selected by its own labels
  object: {apiVersion: v1, kind: Namespace, metadata: {name: fresh, labels: {stage: canary, test: prod}}}
  expect: deny
  message: |-
    'prod'
- name: a Namespace escapes by dropping its label
  oldObject: {apiVersion: v1, kind: Namespace, metadata: {name: leaving, labels: {stage: prod, test: prod}}}
  patch: {metadata: {labels: {stage: null}}}
  expect: allow
- name: through status it is selected by its stored labels
  oldObject: {apiVersion: v1, kind: Namespace, metadata: {name: staying, labels: {stage: prod, test: prod}}}
  subresource: status
  patch: {metadata: {labels: {stage: null}}}
  expect: deny
  message: |-
    'prod'
- name: a deleted Namespace is selected by its stored labels
  oldObject: {apiVersion: v1, kind: Namespace, metadata: {name: doomed, labels: {stage: prod, test: prod}}}
  operation: delete
  expect: deny
  message: |-
    'prod'
- name: every requirement holds
  object: {apiVersion: v1, kind: Secret, metadata: {name: a, labels: {a: ''}}}
  expect: deny
  message: |-
    'operators'
- name: a label that must be absent is there
  object: {apiVersion: v1, kind: Secret, metadata: {name: a, labels: {a: '', b: ''}}}
  expect: allow
- name: a label has a value that it must not
  object: {apiVersion: v1, kind: Secret, metadata: {name: a, labels: {a: '', c: x}}}
  expect: allow
- name: the options of an exec are never selected
  oldObject: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: c, image: i}]}}
  subresource: exec
  expect: allow
- name: an Eviction is selected by its own lack of labels
  oldObject: {apiVersion: v1, kind: Pod, metadata: {name: b, labels: {a: x}}, spec: {containers: [{name: c, image: i}]}}
  subresource: eviction
  expect: deny
  message: |-
    'unlabelled'
- name: a Namespace is cluster-scoped
  object: {apiVersion: v1, kind: Namespace, metadata: {name: cluster}}
  expect: deny
  message: |-
    'cluster'
- name: a Namespace is not namespaced
  object: {apiVersion: v1, kind: Namespace, metadata: {name: namespaced}}
  expect: allow
- name: a ConfigMap is namespaced
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: namespaced}}
  expect: deny
  message: |-
    'namespaced'
- name: a ConfigMap is not cluster-scoped
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: cluster}}
  expect: allow
- name: what is not excluded is matched
  object: {apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}
  expect: deny
  message: |-
    'excluding'
- name: a policy excludes
  object: {apiVersion: v1, kind: ServiceAccount, metadata: {name: spared}}
  expect: allow
- name: a binding excludes
  object: {apiVersion: v1, kind: ServiceAccount, metadata: {name: also-spared}}
  expect: allow
- name: a binding narrows its policy
  object: {apiVersion: v1, kind: LimitRange, metadata: {name: a}}
  expect: allow
- name: a binding does not widen its policy
  object: {apiVersion: v1, kind: PodTemplate, metadata: {name: a}, template: {spec: {containers: [{name: c, image: i}]}}}
  expect: allow
- name: both match
  object: {apiVersion: v1, kind: ResourceQuota, metadata: {name: a}}
  expect: deny
  message: |-
    'narrowed'
- name: any subresource includes none
  oldObject: {apiVersion: v1, kind: Node, metadata: {name: starred}}
  patch: {}
  expect: deny
  message: |-
    'any-subresource'
- name: any resource leaves out subresources
  oldObject: {apiVersion: v1, kind: Node, metadata: {name: plain}}
  subresource: status
  patch: {}
  expect: allow
