# What a cluster admin can and cannot do to a class.
apiVersion: fieldfence/v1
cases:
- name: the customer changes tags
  id: AUTONODE-101
  user: customer
  groups: [system:masters]
  oldObject: objects/default.yaml
  patch: {spec: {tags: {team: search}}}
  expect: allow
- name: the customer changes subnets
  id: AUTONODE-102
  user: customer
  groups: [system:masters]
  oldObject: objects/default.yaml
  patch: {spec: {subnetSelectorTerms: [{id: subnet-0b}]}}
  expect: allow
- name: the customer adds a disk
  id: AUTONODE-103
  user: customer
  groups: [system:masters]
  oldObject: objects/default.yaml
  patch: {spec: {blockDeviceMappings: [{deviceName: /dev/xvdb, ebs: {volumeSize: 200Gi}}]}}
  expect: allow
- name: the customer cannot change the user data
  id: AUTONODE-104
  user: customer
  groups: [system:masters]
  oldObject: objects/default.yaml
  patch: {spec: {userData: echo hello}}
  expect: deny
  message: Nodes join the cluster with it.
- name: the customer cannot add user data
  id: AUTONODE-105
  user: customer
  groups: [system:masters]
  oldObject: objects/new.yaml
  patch: {spec: {userData: echo hello}}
  expect: deny
  message: spec.userData
- name: the customer cannot remove the user data
  id: AUTONODE-106
  user: customer
  groups: [system:masters]
  oldObject: objects/default.yaml
  patch: {spec: {userData: null}}
  expect: deny
  message: spec.userData
- name: the customer cannot change the AMI family
  id: AUTONODE-107
  user: customer
  groups: [system:masters]
  oldObject: objects/default.yaml
  patch: {spec: {amiFamily: Bottlerocket}}
  expect: deny
  message: spec.amiFamily
- name: the customer cannot swap the AMI family for an alias
  id: AUTONODE-108
  user: customer
  groups: [system:masters]
  oldObject: objects/default.yaml
  patch: {spec: {amiFamily: null, amiSelectorTerms: [{alias: al2023@latest}]}}
  expect: deny
  message: spec.amiFamily
- name: the customer cannot add an AMI term
  id: AUTONODE-109
  user: customer
  groups: [system:masters]
  oldObject: objects/default.yaml
  patch: [{op: add, path: /spec/amiSelectorTerms/-, value: {id: ami-0bad}}]
  expect: deny
  message: spec.amiSelectorTerms
- name: the customer cannot put the placeholder back
  id: AUTONODE-110
  user: customer
  groups: [system:masters]
  oldObject: objects/default.yaml
  patch: {spec: {amiSelectorTerms: [{id: ami-0}]}}
  expect: deny
  message: spec.amiSelectorTerms
- name: the customer cannot remove the whole spec
  id: AUTONODE-111
  user: customer
  groups: [system:masters]
  oldObject: objects/default.yaml
  patch: {spec: null}
  expect: deny
  message: spec.userData
- name: the customer cannot choose the AMI through status
  id: AUTONODE-112
  user: customer
  groups: [system:masters]
  subresource: status
  oldObject: objects/default.yaml
  patch: [{op: replace, path: /status/amis/0/id, value: ami-0bad}]
  expect: deny
  message: Karpenter launches nodes from status.amis.
- name: the customer cannot remove Karpenter's finalizer
  id: AUTONODE-113
  user: customer
  groups: [system:masters]
  oldObject: objects/default.yaml
  patch: {metadata: {finalizers: null}}
  expect: deny
  message: karpenter.k8s.aws/termination
- name: the customer adds a finalizer of their own
  id: AUTONODE-114
  user: customer
  groups: [system:masters]
  oldObject: objects/default.yaml
  patch: [{op: add, path: /metadata/finalizers/-, value: example.com/billing}]
  expect: allow
- name: the customer creates a class with the placeholders
  id: AUTONODE-115
  user: customer
  groups: [system:masters]
  object: objects/new.yaml
  expect: allow
- name: the customer cannot create a class with an AMI of their own
  id: AUTONODE-116
  user: customer
  groups: [system:masters]
  object:
    apiVersion: karpenter.k8s.aws/v1
    kind: EC2NodeClass
    metadata: {name: gpu}
    spec:
      amiFamily: Custom
      amiSelectorTerms: [{id: ami-0bad}]
      instanceProfile: demo-worker
      subnetSelectorTerms: [{id: subnet-0a}]
      securityGroupSelectorTerms: [{id: sg-0a}]
  expect: deny
  message: spec.amiSelectorTerms
- name: the customer cannot create a class with another AMI family
  id: AUTONODE-117
  user: customer
  groups: [system:masters]
  object:
    apiVersion: karpenter.k8s.aws/v1
    kind: EC2NodeClass
    metadata: {name: gpu}
    spec:
      amiFamily: AL2023
      amiSelectorTerms: [{id: ami-0}]
      instanceProfile: demo-worker
      subnetSelectorTerms: [{id: subnet-0a}]
      securityGroupSelectorTerms: [{id: sg-0a}]
  expect: deny
  message: spec.amiFamily
- name: the customer cannot create a class with user data
  id: AUTONODE-118
  user: customer
  groups: [system:masters]
  object:
    apiVersion: karpenter.k8s.aws/v1
    kind: EC2NodeClass
    metadata: {name: gpu}
    spec:
      amiFamily: Custom
      amiSelectorTerms: [{id: ami-0}]
      userData: echo hello
      instanceProfile: demo-worker
      subnetSelectorTerms: [{id: subnet-0a}]
      securityGroupSelectorTerms: [{id: sg-0a}]
  expect: deny
  message: spec.userData
- name: the customer deletes a class
  id: AUTONODE-119
  user: customer
  groups: [system:masters]
  operation: delete
  oldObject: objects/default.yaml
  expect: allow
