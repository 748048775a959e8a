apiVersion: fieldfence/v1
cases:
- name: the customer creates a pool on the provider's class
  user: customer
  groups: [system:masters]
  object: &pool
    apiVersion: karpenter.sh/v1
    kind: NodePool
    metadata: {name: gpu}
    spec:
      template:
        spec:
          nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
          requirements: [{key: kubernetes.io/arch, operator: In, values: [amd64]}]
  expect: allow
- name: the customer tunes it
  user: customer
  groups: [system:masters]
  oldObject: *pool
  patch: {spec: {weight: 10}}
  expect: allow
- name: the customer cannot move it to another class
  user: customer
  groups: [system:masters]
  oldObject: *pool
  patch: {spec: {template: {spec: {nodeClassRef: {name: mine}}}}}
  expect: deny
  message: nodeClassRef.name
- name: nor create one on another kind of class
  user: customer
  groups: [system:masters]
  object:
    apiVersion: karpenter.sh/v1
    kind: NodePool
    metadata: {name: gpu}
    spec:
      template:
        spec:
          nodeClassRef: {group: example.com, kind: MyClass, name: default}
          requirements: [{key: kubernetes.io/arch, operator: In, values: [amd64]}]
  expect: deny
  message: nodeClassRef.kind
