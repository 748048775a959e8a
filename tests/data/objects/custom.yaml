# CRDs that use each feature of pruning and defaulting, and objects of them.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {plural: widgets, kind: Widget, shortNames: [], categories: [things]}
  scope: Namespaced
  preserveUnknownFields: false
  versions:
  - name: v1
    served: true
    storage: true
    deprecated: false
    subresources:
      status: {}
      scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.ready, labelSelectorPath: .spec.selector}
    additionalPrinterColumns: [{name: Size, type: integer, jsonPath: .spec.size, priority: 0}]
    schema:
      openAPIV3Schema:
        type: object
        properties:
          metadata: {type: object}
          spec:
            type: object
            default: {}
            required: []
            properties:
              size: {type: integer, default: 3, minimum: 0, nullable: false}
              selector: {type: string}
              ratio: {type: number}
              flag: {type: boolean}
              note: {type: string, nullable: true, default: none}
              time: {type: string, format: date-time}
              port: {x-kubernetes-int-or-string: true}
              disk: {type: object, default: {}, properties: {class: {type: string, default: fast}}}
              tags: {type: object, additionalProperties: {type: string}}
              weights: {type: object, additionalProperties: {type: integer, default: 1}}
              modes: {type: array, items: {type: string, default: auto, description: ""}}
              parts:
                type: array
                items: {type: object, properties: {name: {type: string}, count: {type: integer, default: 1}}}
              free:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties: {known: {type: string, default: "yes"}}
              loose: {type: array, x-kubernetes-preserve-unknown-fields: true, items: {type: object}}
              any: {x-kubernetes-preserve-unknown-fields: true}
              inner: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
          status:
            type: object
            default: {}
            properties: {ready: {type: integer, default: 0}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.com}
spec:
  group: example.com
  names: {plural: gadgets, singular: thing, kind: Gadget, listKind: Gadgets}
  scope: Cluster
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: bare}
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: full, labels: {}, annotations: {a: ""}, finalizers: []}
spec:
  size: null
  selector: app=x
  ratio: 1
  flag: false
  note: null
  time: "2024-01-01T01:00:00.5+01:00"
  port: http
  disk: null
  tags: {a: "", b: null}
  weights: {a: null}
  modes: [null, manual]
  parts: [{name: a}, {name: null, count: 0}]
  free: {other: {deep: null}, gone: null}
  loose: [{a: 1}]
  any: [1, null, {a: null}]
  inner: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {}, creationTimestamp: null}, data: {}}
status: {ready: 2}
---
apiVersion: example.com/v1
kind: Gadget
metadata: {name: full, namespace: ignored}
spec: {anything: 1, empty: {}}
status: {anything: 1}
