apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gizmos.example.com}
spec:
  group: example.com
  names: {plural: gizmos, kind: Gizmo}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          status: {type: object, properties: {phase: {type: string}}}
          spec:
            type: object
            required: [image]
            properties:
              image: {type: string}
              zone: {type: string}
              serial: {type: string}
              tier: {type: string}
              size: {type: integer}
              max-lag: {type: integer}
              disk: {type: string}
              memory: {type: string}
