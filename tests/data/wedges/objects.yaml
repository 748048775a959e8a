apiVersion: v1
kind: Namespace
metadata: {name: strict}
---
apiVersion: v1
kind: Pod
metadata: {name: guarded, namespace: strict}
spec: {nodeName: node-1, containers: [{name: app, image: app}]}
---
apiVersion: v1
kind: Node
metadata: {name: node-1}
spec: {taints: [{key: example.com/reserved, effect: NoSchedule}]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: guarded, namespace: strict}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: guarded}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, storageClassName: other, hostPath: {path: /data}}
---
apiVersion: v1
kind: Secret
metadata: {name: guarded, namespace: strict, labels: {example.com/locked: "true"}}
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: guarded, namespace: default, labels: {example.com/locked: "true"}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: once, namespace: strict}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}}
