apiVersion: fieldfence/v1
given: [crds.json]
cases:
- name: wrongly expected
  oldObject: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {locked: "yes"}}}
  patch: {data: {a: b}}
  expect: allow
- name: invalid
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: Not_A_Name}}
  expect: allow
- name: an invalid old object
  oldObject: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: []}}
  operation: delete
  expect: allow
- name: an invalid secret
  object:
    apiVersion: v1
    kind: Secret
    metadata: {name: a, labels: {copy: "hunter2 hunter2"}}
    stringData: {password: "hunter2 hunter2"}
  expect: allow
- name: with a CRD that is refused
  object: {apiVersion: example.com/v1, kind: Gadget, metadata: {name: a}}
  expect: allow
- name: in a version that a webhook converts
  oldObject: {apiVersion: example.com/v1, kind: Widget, metadata: {name: a, annotations: {locked: "yes"}}}
  object: {apiVersion: example.com/v2, kind: Widget, metadata: {name: a}}
  expect: deny
- name: by nobody
  review:
    apiVersion: admission.k8s.io/v1
    kind: AdmissionReview
    request:
      kind: {version: v1, kind: ConfigMap}
      resource: {version: v1, resource: configmaps}
      namespace: default
      operation: CREATE
      object: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}
  expect: allow
