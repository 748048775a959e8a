apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: agent
  namespace: default
  labels:
    app.kubernetes.io/managed-by: example-operator
    operator.example.com/component: agent
  annotations: {operator.example.com/revision: "7"}
  ownerReferences:
  - {apiVersion: operator.example.com/v1, kind: Installation, name: default, uid: 3c9f1f0e-5d1b-4c57-9d53-0d2a5b7a1c11}
spec:
  selector:
    matchLabels: {operator.example.com/component: agent}
  template:
    metadata:
      labels: {operator.example.com/component: agent}
      annotations: {operator.example.com/config-hash: 5d41402a}
    spec:
      serviceAccountName: agent
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions: [{key: kubernetes.io/os, operator: In, values: [linux]}]
      containers:
      - name: agent
        image: example.com/agent:1.4
        args: [--operator-config=/etc/agent.yaml, --log-level=info]
        env: [{name: REGION, value: north}]
