apiVersion: fieldfence/v1
given:
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.com}
  spec:
    group: example.com
    names: {plural: widgets, kind: Widget}
    scope: Cluster
    versions:
    - name: v1
      served: true
      storage: true
      subresources: &subresources
        status: {}
        scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, properties: {size: {type: integer}, old: {type: string}}}
            status: {type: object, properties: {size: {type: integer}}}
    - name: v2
      served: true
      storage: false
      subresources: *subresources
      schema: &new
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, properties: {size: {type: integer}, new: {type: string, default: x}}}
    - {name: v3, served: false, storage: false, schema: *new}
    - {name: v4, served: true, storage: false, schema: *new}
cases:
- name: the policy sees its own version
  object: {apiVersion: example.com/v1, kind: Widget, metadata: {name: converted}, spec: {size: 1, old: a}}
  expect: deny
  message: |-
    example.com/v2 v2 v2 v1 v1
- name: a Scale has one version
  oldObject: {apiVersion: example.com/v1, kind: Widget, metadata: {name: converted}, spec: {size: 1, old: a}}
  subresource: scale
  patch: {spec: {replicas: 2}}
  expect: deny
  message: |-
    autoscaling/v1 v1 v2 v1 v1
- name: conversion neither prunes nor defaults
  object: {apiVersion: example.com/v1, kind: Widget, metadata: {name: fields}, spec: {size: 1, old: a}}
  expect: deny
  message: |-
    old true, new false
- name: an exact policy misses another version
  object: {apiVersion: example.com/v1, kind: Widget, metadata: {name: exact}, spec: {size: 1, old: a}}
  expect: allow
- name: an exact policy matches its own
  object: {apiVersion: example.com/v2, kind: Widget, metadata: {name: exact}, spec: {}}
  expect: deny
- name: match conditions see the new kind with the old resource
  object: {apiVersion: example.com/v1, kind: Widget, metadata: {name: conditions}, spec: {size: 1, old: a}}
  expect: deny
- name: a version that is not served is equivalent too
  object: {apiVersion: example.com/v1, kind: Widget, metadata: {name: unserved}, spec: {size: 1, old: a}}
  expect: deny
- name: a version that the CRD lacks is not
  object: {apiVersion: example.com/v1, kind: Widget, metadata: {name: missing}, spec: {size: 1, old: a}}
  expect: allow
- name: nor is one without the subresource
  oldObject: {apiVersion: example.com/v1, kind: Widget, metadata: {name: doorless}, spec: {size: 1, old: a}}
  subresource: status
  patch: {status: {size: 1}}
  expect: allow
- name: the CRD's order chooses among versions
  object: {apiVersion: example.com/v1, kind: Widget, metadata: {name: first}, spec: {size: 1, old: a}}
  expect: deny
  message: |-
    denied request: v2
- name: an exclusion reaches equivalent versions
  object: {apiVersion: example.com/v1, kind: Widget, metadata: {name: excluded}, spec: {size: 1, old: a}}
  expect: allow
- name: a binding matches through a version, and converts nothing
  object: {apiVersion: example.com/v1, kind: Widget, metadata: {name: bound}, spec: {size: 1, old: a}}
  expect: deny
  message: |-
    denied request: v1
- name: a retired version of a built-in kind matches nothing
  object: {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: retired}}
  expect: allow
