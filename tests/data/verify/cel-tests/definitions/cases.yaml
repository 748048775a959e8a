apiVersion: fieldfence/v1
given:
- &widgets
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.com}
  spec:
    group: example.com
    scope: Namespaced
    names: {plural: widgets, kind: Widget}
    versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            size: {type: integer, default: 1}
cases:
- {name: a given CRD is deleted, oldObject: *widgets, operation: delete, expect: deny, message: only the owner}
- {name: a given CRD is created again, user: owner, object: *widgets, expect: allow}
- {name: a given CRD is replaced, user: owner, oldObject: *widgets, object: *widgets, expect: allow}
- name: the server finishes deleting a CRD
  user: system:apiserver
  oldObject:
    <<: *widgets
    metadata:
      name: widgets.example.com
      finalizers: [customresourcecleanup.apiextensions.k8s.io]
      deletionTimestamp: "2026-01-01T00:00:00Z"
  patch: {metadata: {finalizers: null}}
  expect: allow
- name: its objects are served again afterwards
  oldObject: {apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}
  patch: {metadata: {labels: {a: b}}}
  expect: deny
  message: size 1
