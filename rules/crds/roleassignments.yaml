# A small stand-in for Azure Service Operator's CRD. Give the real one with --crds.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: roleassignments.authorization.azure.com}
spec:
  group: authorization.azure.com
  scope: Namespaced
  names: {kind: RoleAssignment, plural: roleassignments}
  versions:
  - name: v1api20220401
    served: true
    storage: false
    subresources: {status: {}}
    schema: &schema
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [owner, roleDefinitionReference]
            properties:
              azureName: {type: string}
              description: {type: string}
              principalId: {type: string}
              owner:
                type: object
                properties:
                  group: {type: string}
                  kind: {type: string}
                  name: {type: string}
              roleDefinitionReference:
                type: object
                properties:
                  armId: {type: string}
              operatorSpec:
                type: object
                properties:
                  namingConvention: {type: string}
                  configMapExpressions:
                    type: array
                    items:
                      type: object
                      properties:
                        name: {type: string}
                        key: {type: string}
                        value: {type: string}
          status:
            type: object
            properties:
              id: {type: string}
  - name: v1api20220401storage
    served: true
    storage: true
    subresources: {status: {}}
    schema: *schema
