# Objects of the core group that lean on defaults, empty values and odd spellings.
apiVersion: v1
kind: Namespace
metadata: {name: other, labels: {kubernetes.io/metadata.name: wrong}}
spec: {finalizers: [example.com/a]}
status: {phase: Terminating}
---
apiVersion: v1
kind: Namespace
metadata: {generateName: drawn-}
---
apiVersion: v1
kind: ConfigMap
metadata:
  generateName: drawn-
  labels: {}
  annotations: {empty: "", none: null}
  creationTimestamp: null
  generation: 4
  ownerReferences: [{apiVersion: v1, kind: Node, name: a, uid: a, controller: false}]
data: {}
binaryData: {wrapped: "YWJj\nZGVm", stray: YR==, empty: ""}
immutable: false
---
apiVersion: v1
kind: Secret
metadata: {name: rich}
type: ""
data: {both: YQ==, old: Yg==}
stringData: {both: wins, new: "é", empty: ""}
---
apiVersion: v1
kind: Endpoints
metadata: {name: rich}
subsets:
- addresses: [{ip: 192.0.2.2, hostname: "", targetRef: {kind: Pod, name: a}}, {ip: 192.0.2.1}]
  notReadyAddresses: []
  ports: [{name: b, port: 81}, {name: a, port: 80, protocol: UDP}]
---
apiVersion: v1
kind: Event
metadata: {name: rich}
involvedObject: {kind: Pod, namespace: default, name: a}
firstTimestamp: 2024-01-01T01:00:00.9+01:00
count: 0
source: {component: a}
series: {count: 2, lastObservedTime: "2024-01-01T00:00:00.000001Z"}
---
apiVersion: v1
kind: LimitRange
metadata: {name: rich, namespace: other}
spec:
  limits:
  - {type: Container, max: {cpu: 2}, min: {cpu: 0.0001, memory: 1024Ki}, default: {ephemeral-storage: 1.5Gi}}
  - {type: Pod, max: {cpu: 4000m}}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: rich, namespace: other}
spec:
  hard: {pods: 1e3, requests.cpu: "1.0"}
  scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: Exists}]}
---
apiVersion: v1
kind: Node
metadata: {name: rich, namespace: ignored}
spec:
  podCIDRs: [192.0.2.0/24]
  unschedulable: false
  taints: [{key: a, effect: NoSchedule}]
status:
  capacity: {cpu: 4, memory: 16384Mi}
  conditions: [{type: Ready, status: "True"}]
  addresses: [{type: InternalIP, address: 192.0.2.1}]
  images: [{sizeBytes: 0}]
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: rich, finalizers: [example.com/a]}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 0.5Gi}
  csi: {driver: example.com, volumeHandle: a, readOnly: false, volumeAttributes: {}}
  claimRef: {name: a}
  nodeAffinity: {required: {nodeSelectorTerms: [matchExpressions: [{key: a, operator: Exists, values: []}]]}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: rich}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1000M}}
  storageClassName: ""
  dataSource: {kind: PersistentVolumeClaim, name: a}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: populated}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
  dataSourceRef: {apiGroup: example.com, kind: Backup, name: a}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: rich}
automountServiceAccountToken: false
secrets: [{name: a, namespace: b, kind: Secret}]
imagePullSecrets: []
---
apiVersion: v1
kind: Service
metadata: {name: balanced}
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  sessionAffinity: ClientIP
  sessionAffinityConfig: {clientIP: {}}
  selector: {app: a}
  ports: [{name: a, port: 80, targetPort: 0}, {name: b, port: 81, targetPort: http}, {name: c, port: 82, targetPort: ""}]
---
apiVersion: v1
kind: Service
metadata: {name: headless}
spec: {clusterIP: None, sessionAffinityConfig: {clientIP: {timeoutSeconds: 5}}}
---
apiVersion: v1
kind: Service
metadata: {name: external-ips}
spec: {externalIPs: [192.0.2.1], ipFamilyPolicy: PreferDualStack, ports: [port: 80]}
---
apiVersion: v1
kind: Service
metadata: {name: alias}
spec: {type: ExternalName, externalName: example.com}
---
apiVersion: v1
kind: Service
metadata: {name: node-port}
spec: {type: NodePort, ports: [{port: 80, nodePort: 30080}]}
