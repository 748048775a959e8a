apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata:
  name: infra
  annotations: {machineconfiguration.openshift.io/required-for-upgrade: ""}
spec:
  nodeSelector:
    matchLabels: {node-role.kubernetes.io/infra: ""}
