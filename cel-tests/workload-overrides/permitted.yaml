# To check a patch of your own offline, add it here as a case and run `fieldfence test`.
apiVersion: fieldfence/v1
cases:
- name: a user changes replicas
  id: OVERRIDES-101
  user: alice
  oldObject: objects/server.yaml
  patch: {spec: {replicas: 5}}
  expect: allow
- name: a user scales to zero
  id: OVERRIDES-102
  user: alice
  subresource: scale
  oldObject: objects/server.yaml
  patch: {spec: {replicas: 0}}
  expect: allow
- name: a user sets resources
  id: OVERRIDES-103
  user: alice
  oldObject: objects/server.yaml
  patch: {spec: {template: {spec: {containers: [{name: server, resources: {limits: {memory: 1Gi}}}]}}}}
  expect: allow
- name: a user changes the image
  id: OVERRIDES-104
  user: alice
  oldObject: objects/server.yaml
  patch: {spec: {template: {spec: {containers: [{name: server, image: "mirror.example.com/server:1.4"}]}}}}
  expect: allow
- name: a user changes a DaemonSet's image
  id: OVERRIDES-105
  user: alice
  oldObject: objects/agent.yaml
  patch: {spec: {template: {spec: {containers: [{name: agent, image: "mirror.example.com/agent:1.4"}]}}}}
  expect: allow
- name: a user changes an argument, and keeps the operator's
  id: OVERRIDES-106
  user: alice
  oldObject: objects/server.yaml
  patch: {spec: {template: {spec: {containers: [{name: server, args: [--operator-config=/etc/server.yaml, --log-level=debug]}]}}}}
  expect: allow
- name: a user adds an environment variable
  id: OVERRIDES-107
  user: alice
  oldObject: objects/server.yaml
  patch: {spec: {template: {spec: {containers: [{name: server, env: [{name: HTTP_PROXY, value: proxy.example.com}]}]}}}}
  expect: allow
- name: a user adds a toleration
  id: OVERRIDES-108
  user: alice
  oldObject: objects/agent.yaml
  patch: {spec: {template: {spec: {tolerations: [{key: gpu, operator: Exists}]}}}}
  expect: allow
- name: a user adds a label and an annotation
  id: OVERRIDES-109
  user: alice
  oldObject: objects/server.yaml
  patch: {metadata: {labels: {team: payments}, annotations: {example.com/ticket: "42"}}}
  expect: allow
- name: a user labels the Pods
  id: OVERRIDES-110
  user: alice
  oldObject: objects/server.yaml
  patch: {spec: {template: {metadata: {labels: {team: payments}}}}}
  expect: allow
- name: a user restarts the rollout
  id: OVERRIDES-111
  user: alice
  oldObject: objects/agent.yaml
  patch: {spec: {template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: "2030-01-01T00:00:00Z"}}}}}
  expect: allow
- name: a user adds the sidecar
  id: OVERRIDES-112
  user: alice
  oldObject: objects/server.yaml
  patch: {spec: {template: {spec: {containers: [{name: sidecar, image: "example.com/proxy:3", command: [proxy]}]}}}}
  expect: allow
- name: a user does as they like with a workload of their own
  id: OVERRIDES-113
  user: alice
  oldObject: objects/unmanaged.yaml
  patch: {spec: {template: {spec: {serviceAccountName: shop}}}}
  expect: allow
- name: the operator creates a workload
  id: OVERRIDES-114
  user: system:serviceaccount:example-system:example-operator
  object: objects/agent.yaml
  expect: allow
- name: the operator changes its arguments
  id: OVERRIDES-115
  user: system:serviceaccount:example-system:example-operator
  oldObject: objects/server.yaml
  patch: {spec: {template: {spec: {containers: [{name: server, args: [--operator-config=/etc/next.yaml]}]}}}}
  expect: allow
- name: the deployment controller notes a revision
  id: OVERRIDES-116
  user: system:serviceaccount:kube-system:deployment-controller
  subresource: status
  oldObject: objects/server.yaml
  patch: {metadata: {annotations: {deployment.kubernetes.io/revision: "2"}}}
  expect: allow
