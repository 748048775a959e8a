# A small stand-in for Karpenter's CRD. Give the real one with --crds.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: nodepools.karpenter.sh}
spec:
  group: karpenter.sh
  scope: Cluster
  names: {kind: NodePool, plural: nodepools}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            required: [template]
            properties:
              weight: {type: integer, minimum: 1}
              template:
                type: object
                required: [spec]
                properties:
                  spec:
                    type: object
                    required: [nodeClassRef, requirements]
                    properties:
                      nodeClassRef:
                        type: object
                        required: [group, kind, name]
                        properties:
                          group: {type: string}
                          kind: {type: string}
                          name: {type: string}
                      requirements:
                        type: array
                        items:
                          type: object
                          properties:
                            key: {type: string}
                            operator: {type: string}
                            values: {type: array, items: {type: string}}
