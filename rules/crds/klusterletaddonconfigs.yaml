# A small stand-in for Open Cluster Management's CRD. Give the real one with --crds.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: klusterletaddonconfigs.agent.open-cluster-management.io}
spec:
  group: agent.open-cluster-management.io
  scope: Namespaced
  names: {kind: KlusterletAddonConfig, plural: klusterletaddonconfigs}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [applicationManager, certPolicyController, policyController, searchCollector]
            properties:
              clusterName: {type: string}
              clusterNamespace: {type: string}
              clusterLabels: {type: object, additionalProperties: {type: string}}
              applicationManager: &addon
                type: object
                properties:
                  enabled: {type: boolean}
                  proxyPolicy: {type: string, enum: [Disabled, OCPGlobalProxy, CustomProxy]}
              certPolicyController: *addon
              iamPolicyController: *addon
              policyController: *addon
              searchCollector: *addon
              proxyConfig: &proxy
                type: object
                properties:
                  httpProxy: {type: string}
          status:
            type: object
            properties:
              ocpGlobalProxy: *proxy
