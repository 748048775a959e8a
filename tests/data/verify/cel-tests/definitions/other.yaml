apiVersion: fieldfence/v1
given:
- apiVersion: apiextensions.k8s.io/v1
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
            size: {type: integer, default: 5}
cases:
- name: another file has another CRD of that name
  object: {apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}
  expect: deny
  message: size 5
