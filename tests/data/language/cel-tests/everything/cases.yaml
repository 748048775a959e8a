apiVersion: fieldfence/v1
given: [../../rules/crds/things.yaml]
cases:
- name: "frozen: a custom kind"
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: frozen, namespace: frozen}}
  patch: {spec: {text: a}}
  expect: deny
- name: "frozen: its scale"
  subresource: scale
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: frozen, namespace: frozen}, spec: {replicas: 1}}
  patch: {spec: {replicas: 0}}
  expect: deny
- name: "frozen: its status"
  subresource: status
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: frozen, namespace: frozen}}
  patch: {status: {phase: Ready}}
  expect: allow
- name: "frozen: another namespace"
  oldObject: {apiVersion: example.com/v1, kind: Thing, metadata: {name: frozen}}
  object: {apiVersion: example.com/v1, kind: Thing, metadata: {name: frozen}, spec: {text: a}}
  expect: allow
- name: "frozen: an eviction"
  subresource: eviction
  oldObject: {apiVersion: v1, kind: Pod, metadata: {name: frozen, namespace: frozen},
    spec: {containers: [{name: a, image: "a:1"}]}}
  expect: deny
- name: "frozen: exec"
  subresource: exec
  oldObject: {apiVersion: v1, kind: Pod, metadata: {name: frozen, namespace: frozen},
    spec: {containers: [{name: a, image: "a:1"}]}}
  expect: allow
- name: "frozen: a debugger"
  subresource: ephemeralcontainers
  oldObject: {apiVersion: v1, kind: Pod, metadata: {name: frozen, namespace: frozen},
    spec: {containers: [{name: a, image: "a:1"}]}}
  patch: {spec: {ephemeralContainers: [{name: b, image: b}]}}
  expect: deny
- name: "frozen: the scheduler binds"
  user: system:kube-scheduler
  subresource: binding
  oldObject: {apiVersion: v1, kind: Pod, metadata: {name: frozen, namespace: frozen},
    spec: {containers: [{name: a, image: "a:1"}]}}
  object: {apiVersion: v1, kind: Binding, metadata: {name: frozen}, target: {name: node-1}}
  expect: allow
- name: "frozen: a stranger binds"
  subresource: binding
  oldObject: {apiVersion: v1, kind: Pod, metadata: {name: frozen, namespace: frozen},
    spec: {containers: [{name: a, image: "a:1"}]}}
  object: {apiVersion: v1, kind: Binding, metadata: {name: frozen}, target: {name: node-1}}
  expect: deny
- name: "frozen: a token"
  subresource: token
  oldObject: {apiVersion: v1, kind: ServiceAccount, metadata: {name: frozen, namespace: frozen}}
  expect: allow
- name: "frozen: a cluster-scoped kind"
  object: {apiVersion: v1, kind: Node, metadata: {name: frozen}}
  expect: allow
- name: "frozen: the root CA"
  user: system:serviceaccount:kube-system:root-ca-cert-publisher
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: kube-root-ca.crt, namespace: frozen}, data: {ca.crt: a}}
  expect: allow
- name: "frozen: a Secret of that name"
  user: system:serviceaccount:kube-system:root-ca-cert-publisher
  object: {apiVersion: v1, kind: Secret, metadata: {name: kube-root-ca.crt, namespace: frozen}}
  expect: deny
- name: "tier: a Node through status"
  subresource: status
  oldObject: {apiVersion: v1, kind: Node, metadata: {name: tier}}
  patch: {metadata: {labels: {example.com/tier: a}}}
  expect: deny
- name: "tier: a Namespace through finalize"
  subresource: finalize
  oldObject: {apiVersion: v1, kind: Namespace, metadata: {name: tier}}
  object: {apiVersion: v1, kind: Namespace, metadata: {name: tier, labels: {example.com/tier: a}}}
  expect: deny
- name: "tier: a scale"
  subresource: scale
  oldObject: {apiVersion: apps/v1, kind: Deployment, metadata: {name: tier},
    spec: {selector: {matchLabels: {a: a}}, template: {metadata: {labels: {a: a}},
      spec: {containers: [{name: a, image: "a:1"}]}}}}
  patch: {spec: {replicas: 3}}
  expect: allow
