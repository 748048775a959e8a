apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata:
  name: master
  annotations: {machineconfiguration.openshift.io/update-effect: required}
spec:
  nodeSelector:
    matchLabels: {node-role.kubernetes.io/master: ""}
