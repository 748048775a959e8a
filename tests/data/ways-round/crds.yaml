# Its scale maps to an unusual field, and its older version lacks `spec.mode`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gears.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Gear, plural: gears}
  versions:
  - name: v2
    served: true
    storage: true
    subresources: &subresources
      status: {}
      scale: {specReplicasPath: .spec.teeth, statusReplicasPath: .status.teeth}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties: {teeth: {type: integer}, colour: {type: string}, mode: {type: string}}
          status: &status {type: object, properties: {teeth: {type: integer}}}
  - name: v1
    served: true
    storage: false
    subresources: *subresources
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties: {teeth: {type: integer}, colour: {type: string}}
          status: *status
