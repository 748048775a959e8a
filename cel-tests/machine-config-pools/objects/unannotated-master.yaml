apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata:
  name: master
spec:
  nodeSelector:
    matchLabels: {node-role.kubernetes.io/master: ""}
