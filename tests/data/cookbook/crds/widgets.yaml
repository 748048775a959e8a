apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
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
              image: {type: string}
              endpoint: {type: string}
              token: {type: string}
              size: {type: integer}
              replicas: {type: integer}
              managementState: {type: string, enum: [Managed, Unmanaged, Removed]}
              authority: {type: string, enum: [This, Other]}
          status:
            type: object
            properties:
              ready: {type: boolean}
              replicas: {type: integer}
              authority: {type: string, enum: [This, Other, Migrating]}
