apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: vaults.example.com}
spec:
  group: example.com
  names: {plural: vaults, kind: Vault}
  scope: Cluster
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              combination: {type: string, pattern: '^[A-Z]+-[0-9]+$'}
              note: {type: string}
              keys:
                type: array
                items:
                  type: object
                  properties: {name: {type: string}, value: {type: string}}
