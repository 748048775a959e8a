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
- {apiVersion: example.com/v1, kind: Quota, metadata: {name: quota-3}, size: 3}
- {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {tier: silver}}}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: shop}, data: {colour: blue}}
cases:
- name: the namespace and the param are this file's
  object: {apiVersion: v1, kind: Secret, metadata: {name: a, namespace: shop}}
  expect: deny
  message: silver blue
- name: no other file's custom param is selected
  object: {apiVersion: v1, kind: ServiceAccount, metadata: {name: a}}
  expect: warn
  message: size 3
