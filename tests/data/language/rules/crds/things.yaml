apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: things.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Thing, plural: things}
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
      scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              text: {type: string, nullable: true}
              other: {type: string}
              in: {type: string}
              namespace: {type: string}
              max-lag: {type: integer}
              replicas: {type: integer}
              ratio: {type: number}
              locked: {type: boolean}
              port: {x-kubernetes-int-or-string: true}
              tier: {type: string, default: basic}
              free: {x-kubernetes-preserve-unknown-fields: true, nullable: true}
              tags: {type: object, nullable: true, additionalProperties: {type: string}}
              zones: {type: array, nullable: true, items: {type: string}}
              net:
                type: object
                nullable: true
                properties:
                  cidr: {type: string}
                  mtu: {type: integer, default: 1500}
              items:
                type: array
                nullable: true
                items:
                  type: object
                  properties:
                    name: {type: string}
                    id: {type: integer}
                    value: {type: string}
                    note: {type: string}
              ports:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [port]
                items:
                  type: object
                  required: [port]
                  properties:
                    port: {type: integer}
                    protocol: {type: string, default: TCP}
          status:
            type: object
            properties:
              phase: {type: string}
              replicas: {type: integer}
