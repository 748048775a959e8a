apiVersion: agent.open-cluster-management.io/v1
kind: KlusterletAddonConfig
metadata: {name: edge-7, namespace: default}
spec:
  clusterName: edge-7
  clusterNamespace: edge-7
  clusterLabels: {vendor: auto-detect}
  applicationManager: {enabled: false}
  certPolicyController: {enabled: false}
  policyController: {enabled: true}
  searchCollector: {enabled: false}
