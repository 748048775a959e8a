# A small stand-in for the Machine Config Operator's CRD. Give the real one with --crds.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: machineconfigpools.machineconfiguration.openshift.io}
spec:
  group: machineconfiguration.openshift.io
  scope: Cluster
  names: {kind: MachineConfigPool, plural: machineconfigpools}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            properties:
              paused: {type: boolean}
              machineConfigSelector: &selector
                type: object
                properties:
                  matchLabels: {type: object, additionalProperties: {type: string}}
              nodeSelector: *selector
          status:
            type: object
            properties:
              machineCount: {type: integer}
