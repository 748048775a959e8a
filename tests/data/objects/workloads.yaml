# Pods, and what makes or guards them.
apiVersion: v1
kind: Pod
metadata: {name: rich, labels: {app: a, tier: b}}
spec:
  serviceAccount: old-spelling
  hostPID: false
  automountServiceAccountToken: false
  terminationGracePeriodSeconds: 0
  priorityClassName: system-node-critical
  tolerations: [{key: node.kubernetes.io/not-ready, operator: Exists}]
  securityContext: {runAsUser: 0, seccompProfile: {type: RuntimeDefault}, seLinuxOptions: {}}
  dnsConfig: {options: [name: ndots]}
  affinity:
    nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {}}]}
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {}}]
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, labelSelector: {}, matchLabelKeys: [app]}]
  initContainers:
  - {name: sidecar, image: "host:5000/sidecar", restartPolicy: Always, resources: {limits: {cpu: 1}}}
  - {name: digest, image: "app@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
  - {name: invalid, image: App}
  containers:
  - name: app
    image: app:latest
    args: []
    tty: false
    imagePullPolicy: ""
    ports: [containerPort: 80]
    resources: {limits: {cpu: 0.5, memory: 1.5Gi}, requests: {cpu: 100u}}
    env:
    - {name: EMPTY, value: ""}
    - {name: FIELD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
    - {name: LIMIT, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
    - {name: KEY, valueFrom: {secretKeyRef: {name: a, key: a, optional: false}}}
    envFrom: [configMapRef: {name: a}]
    livenessProbe: {httpGet: {port: 80}, initialDelaySeconds: 0, periodSeconds: 0}
    readinessProbe: {grpc: {port: 81}}
    startupProbe: {tcpSocket: {port: http}}
    lifecycle: {preStop: {httpGet: {port: 80}}, postStart: {exec: {command: [a]}}}
    securityContext: {privileged: false, capabilities: {drop: [ALL], add: []}}
    volumeMounts: [{name: bare, mountPath: /a, readOnly: false}]
  volumes:
  - name: bare
  - {name: sized, emptyDir: {sizeLimit: 0.0001}}
  - {name: host, hostPath: {path: /a}}
  - {name: secret, secret: {secretName: a, items: [{key: a, path: a}]}}
  - {name: config, configMap: {name: a, defaultMode: 0}}
  - {name: downward, downwardAPI: {items: [{path: a, fieldRef: {fieldPath: metadata.labels}}]}}
  - {name: projected, projected: {sources: [serviceAccountToken: {path: a}, configMap: {name: a}]}}
  - {name: nothing, projected: {}}
  - {name: claim, persistentVolumeClaim: {claimName: a}}
  - {name: azure, azureDisk: {diskName: a, diskURI: "https://example.com/a"}}
  - {name: iscsi, iscsi: {targetPortal: 192.0.2.1, iqn: "iqn.2024-01.com.example:a", lun: 0}}
  - {name: rbd, rbd: {monitors: [192.0.2.1], image: a}}
  - {name: ephemeral, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}
status: {phase: Running}
---
apiVersion: v1
kind: Pod
metadata:
  name: guaranteed
  annotations: {container.apparmor.security.beta.kubernetes.io/app: localhost/profile}
spec:
  hostNetwork: true
  serviceAccountName: wins
  serviceAccount: loses
  terminationGracePeriodSeconds: -5
  schedulingGates: [name: a]
  tolerations: [operator: Exists]
  containers: [{name: app, image: app, ports: [containerPort: 80], resources: {limits: {cpu: 1, memory: 1Gi}}}]
---
apiVersion: v1
kind: Pod
metadata: {name: by-label-keys, labels: {app: a, tier: b}}
spec:
  containers: [{name: app, image: app}]
  affinity:
    podAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 1, podAffinityTerm: {topologyKey: zone, labelSelector: {}, matchLabelKeys: [app, none], mismatchLabelKeys: [tier]}}
---
apiVersion: v1
kind: Pod
metadata: {name: shared-budget}
spec:
  resources: {limits: {cpu: 4, memory: 1Gi}}
  initContainers:
  - {name: sidecar, image: app, restartPolicy: Always, resources: {requests: {cpu: 250m}}}
  - {name: setup, image: app, resources: {requests: {cpu: 2}}}
  containers: [{name: app, image: app, resources: {requests: {cpu: 1}}}]
---
apiVersion: v1
kind: PodTemplate
metadata: {name: rich}
template:
  metadata: {labels: {app: a, tier: b}, annotations: {}, creationTimestamp: null}
  spec:
    hostNetwork: true
    serviceAccountName: a
    containers: [{name: app, image: app, ports: [containerPort: 80], resources: {limits: {cpu: 0.25}}}]
---
apiVersion: v1
kind: ReplicationController
metadata: {name: rich}
spec:
  replicas: 0
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: app, image: app}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: rich}
spec:
  replicas: 0
  paused: false
  revisionHistoryLimit: 0
  strategy: {rollingUpdate: {maxSurge: 0}}
  selector:
    matchLabels: {tier: b}
    matchExpressions: [{key: app, operator: In, values: [z, a]}, {key: x, operator: DoesNotExist}, {key: "y", operator: NotIn, values: [a]}]
  template: {metadata: {labels: {app: a, tier: b}}, spec: {containers: [{name: app, image: app}]}}
status: {replicas: 3}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: recreated}
spec:
  strategy: {type: Recreate}
  selector: {matchExpressions: [{key: app, operator: Exists}]}
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: app, image: app}]}}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: rich}
spec:
  minReadySeconds: 0
  selector: {matchLabels: {app: a}, matchExpressions: []}
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: app, image: app}]}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: rich, annotations: {deprecated.daemonset.template.generation: "4"}}
spec:
  updateStrategy: {type: OnDelete}
  selector: {matchLabels: {app: a}}
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: app, image: app}]}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: rich}
spec:
  updateStrategy: {type: RollingUpdate}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}
  ordinals: {start: 0}
  selector: {matchLabels: {app: a}}
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: app, image: app}]}}
  volumeClaimTemplates:
  - metadata: {name: data}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: partitioned}
spec:
  updateStrategy: {rollingUpdate: {}}
  selector: {matchLabels: {app: a}}
  template: {metadata: {labels: {app: a}}, spec: {containers: [{name: app, image: app}]}}
---
apiVersion: apps/v1
kind: ControllerRevision
metadata: {name: rich}
data: {spec: {$patch: replace, empty: {}, none: null}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: rich}
spec:
  parallelism: 2
  podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [type: DisruptionTarget]}]}
  template: {metadata: {labels: {app: a}}, spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: indexed, labels: {app: a}}
spec:
  completionMode: Indexed
  completions: 3
  backoffLimitPerIndex: 1
  template: {metadata: {labels: {app: a}}, spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: manual}
spec:
  manualSelector: true
  selector: {matchLabels: {app: a}}
  template: {metadata: {labels: {app: a}}, spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: rich}
spec:
  schedule: "@daily"
  failedJobsHistoryLimit: 0
  jobTemplate:
    metadata: {labels: {a: b}}
    spec:
      podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [1]}}]}
      template: {spec: {restartPolicy: Never, containers: [{name: app, image: app}]}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: rich}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}
  maxReplicas: 3
  metrics:
  - {type: Pods, pods: {metric: {name: a}, target: {type: AverageValue, averageValue: 0.0001}}}
  - {type: Resource, resource: {name: memory, target: {type: Utilization, averageUtilization: 50}}}
  behavior: {scaleDown: {stabilizationWindowSeconds: 60}, scaleUp: {selectPolicy: Min, policies: [{type: Pods, value: 1, periodSeconds: 60}]}}
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: rich-v1}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, minReplicas: 2, maxReplicas: 3, targetCPUUtilizationPercentage: 50}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: rich, namespace: other}
spec: {selector: {}, maxUnavailable: 0}
status: {disruptionsAllowed: 1}
