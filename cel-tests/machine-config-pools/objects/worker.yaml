apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata:
  name: worker
spec:
  nodeSelector:
    matchLabels: {node-role.kubernetes.io/worker: ""}
