apiVersion: fieldfence/v1
cases:
- name: the service creates the real class
  user: system:hosted-cluster-config
  object: &class
    apiVersion: karpenter.k8s.aws/v1
    kind: EC2NodeClass
    metadata: {name: default}
    spec:
      amiFamily: Custom
      amiSelectorTerms: [{id: ami-0123456789abcdef0}]
      instanceProfile: demo-worker
      subnetSelectorTerms: [{id: subnet-0a}]
      securityGroupSelectorTerms: [{id: sg-0a}]
  expect: allow
- name: the service changes it
  user: system:hosted-cluster-config
  oldObject: *class
  patch: {spec: {tags: {team: search}}}
  expect: allow
- name: the customer cannot create one
  user: customer
  groups: [system:masters]
  object: *class
  expect: deny
  message: create
- name: the customer cannot change even its tags
  user: customer
  groups: [system:masters]
  oldObject: *class
  patch: {spec: {tags: {team: search}}}
  expect: deny
  message: Edit the NodeClass
- name: the customer cannot write its status
  user: customer
  groups: [system:masters]
  subresource: status
  oldObject: *class
  patch: {status: {instanceProfile: admin}}
  expect: deny
  message: status
- name: the customer cannot delete it
  user: customer
  groups: [system:masters]
  operation: delete
  oldObject: *class
  expect: deny
  message: delete
- name: Karpenter writes its status
  user: system:serviceaccount:kube-system:karpenter
  subresource: status
  oldObject: *class
  patch: {status: {instanceProfile: demo-worker}}
  expect: allow
- name: Karpenter adds its finalizer and its hash
  user: system:serviceaccount:kube-system:karpenter
  oldObject: *class
  patch: {metadata: {finalizers: [karpenter.k8s.aws/termination], annotations: {karpenter.k8s.aws/ec2nodeclass-hash: "1"}}}
  expect: allow
