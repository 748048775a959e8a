apiVersion: fieldfence/v1
given:
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: quotas.example.com}
  spec:
    group: example.com
    scope: Cluster
    names: {plural: quotas, kind: Quota}
    versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            size: {type: integer, default: 1}
- {apiVersion: example.com/v1, kind: Quota, metadata: {name: quota-2}, size: 2}
- {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {tier: gold}}}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: shop}, data: {colour: red}}
cases:
- name: the namespace and the param are this file's
  object: {apiVersion: v1, kind: Secret, metadata: {name: a, namespace: shop}}
  expect: deny
  message: gold red
- name: no other file's custom param is selected
  object: {apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}
  expect: warn
  message: size 2
- name: an old object takes the place of the param for its own case alone
  oldObject: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: shop}, data: {colour: black}}
  operation: delete
  expect: allow
