# Objects of the groups that configure a cluster. The services that they name do not exist.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: rich}
webhooks:
- name: a.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {namespace: default, name: absent, path: ""}}
  rules: [{apiGroups: [absent.example.com], apiVersions: [v1], resources: [a], operations: [CREATE]}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: rich}
webhooks:
- name: a.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Ignore
  objectSelector: {matchLabels: {a: b}}
  clientConfig: {service: {namespace: default, name: absent, port: 8443}}
  rules: [{apiGroups: [absent.example.com], apiVersions: [v1], resources: [a], operations: [CREATE], scope: Cluster}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: rich}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [absent.example.com], apiVersions: [v1], resources: [a], operations: [CREATE], resourceNames: []}]
  variables: [{name: a, expression: "1"}]
  validations: [{expression: "true", message: ""}]
  auditAnnotations: [{key: a, valueExpression: "'a'"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: rich}
spec:
  policyName: absent
  validationActions: [Warn]
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
  matchResources: {excludeResourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [a], operations: ["*"]}]}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.absent.example.com}
spec:
  {group: absent.example.com, version: v1, groupPriorityMinimum: 1, versionPriority: 1, insecureSkipTLSVerify: false, service: {namespace: default, name: absent}}
---
apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata: {name: rich}
spec:
  signerName: example.com/signer
  usages: [client auth]
  expirationSeconds: 600
  username: forged
  groups: [forged]
  extra: {forged: [a]}
  request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlHUk1FVUNBUUF3RWpFUU1BNEdBMVVFQXd3SFpYaGhiWEJzWlRBcU1BVUdBeXRsY0FNaEFJZkQySmVTZHdodAo5UkdZem9WeWVaK3NQNmwvYW5QVUNNUVF0eEN5TmhXNm9BQXdCUVlESzJWd0EwRUFwL01sTFlyYXl4SHRDRmZ4ClYzTzg5Sm54SjZsMTM2bjIvaW9xYTJaZGF0ZmcvNzhIRjRtRVlZTW9KT1JTdVVpdTBQWkR0WmRDaWpPWUt6TFEKaVVtNUNRPT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUgUkVRVUVTVC0tLS0tCg==
status: {conditions: [{type: Approved, status: "True"}]}
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: rich}
spec: {holderIdentity: "", leaseTransitions: 0, renewTime: "2024-01-01T01:00:00.500000+01:00"}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: rich}
addressType: IPv4
endpoints: [{addresses: [192.0.2.1], conditions: {ready: false}, hints: {}}]
ports: [{port: 80}]
---
apiVersion: events.k8s.io/v1
kind: Event
metadata: {name: rich-new}
eventTime: "2024-01-01T01:00:00.000000+01:00"
type: Warning
action: Start
reason: Failed
note: ""
reportingController: example.com/a
reportingInstance: a
regarding: {kind: Pod, namespace: default, name: a}
related: {}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: rich}
spec:
  priorityLevelConfiguration: {name: rich}
  matchingPrecedence: 0
  distinguisherMethod: {type: ByUser}
  rules:
  - subjects: [{kind: User, user: {name: a}}]
    resourceRules: [{verbs: [get], apiGroups: [""], resources: [pods], clusterScope: true}]
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: rich}
spec: {type: Limited, limited: {nominalConcurrencyShares: 0, limitResponse: {type: Queue, queuing: {queues: 0}}}}
---
apiVersion: networking.k8s.io/v1
kind: IPAddress
metadata: {name: "2001:db8::1", labels: {a: b}}
spec: {parentRef: {group: "", resource: services, namespace: default, name: a}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: rich}
spec:
  tls: [{hosts: []}]
  rules: [{host: "", http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: a, port: {name: http, number: 0}}}}]}}]
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: rich}
spec: {controller: example.com/a, parameters: {kind: A, name: a}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: rich}
spec:
  ingress: [{from: [podSelector: {}], ports: [port: 80]}]
  egress: [{to: [ipBlock: {cidr: 192.0.2.0/24}]}]
---
apiVersion: networking.k8s.io/v1
kind: ServiceCIDR
metadata: {name: rich}
spec: {cidrs: [198.51.100.0/24, "2001:db8::/112"]}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: rich}
handler: a
overhead: {podFixed: {cpu: 0.0001}}
scheduling: {nodeSelector: {}, tolerations: [{key: a, operator: Exists}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: rich}
aggregationRule: {clusterRoleSelectors: [matchLabels: {a: b}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: rich}
roleRef: {apiGroup: "", kind: ClusterRole, name: rich}
subjects: [{kind: Group, name: a}, {kind: ServiceAccount, namespace: a, name: a, apiGroup: ""}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: rich}
rules: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: rich}
roleRef: {kind: Role, name: rich}
subjects: []
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: rich}
spec: {selectors: [cel: {expression: "true"}], config: [opaque: {driver: example.com, parameters: {a: {}}}]}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: rich}
spec:
  devices:
    requests:
    - {name: all, exactly: {deviceClassName: a, allocationMode: All}}
    - {name: either, firstAvailable: [{name: a, deviceClassName: a}]}
    constraints: [matchAttribute: example.com/a]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: rich}
spec: {metadata: {labels: {a: b}}, spec: {}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: rich}
spec:
  driver: example.com
  allNodes: true
  pool: {name: a, generation: 0, resourceSliceCount: 1}
  devices: [{name: a, attributes: {a: {bool: false}}, capacity: {memory: {value: 0.0001}}}]
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: rich}
globalDefault: false
preemptionPolicy: Never
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: rich}
spec: {attachRequired: false, volumeLifecycleModes: [], tokenRequests: [{}]}
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: rich}
spec: {drivers: [{name: example.com, nodeID: a, topologyKeys: [], allocatable: {count: 0}}]}
---
apiVersion: storage.k8s.io/v1
kind: CSIStorageCapacity
metadata: {name: rich}
storageClassName: a
capacity: 2048Mi
nodeTopology: {}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: rich}
provisioner: example.com/a
allowVolumeExpansion: false
parameters: {}
allowedTopologies: [matchLabelExpressions: [{key: a, values: [a]}]]
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: rich}
spec:
  attacher: example.com
  nodeName: a
  source: {inlineVolumeSpec: {accessModes: [ReadWriteOnce], csi: {driver: example.com, volumeHandle: a}}}
status: {attached: true}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: {name: rich, finalizers: [example.com/a]}
driverName: example.com
parameters: {a: b}
