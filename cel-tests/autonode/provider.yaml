# The provider's own identities.
apiVersion: fieldfence/v1
cases:
- name: the service fills in a new class
  id: AUTONODE-201
  user: system:hosted-cluster-config
  oldObject: objects/new.yaml
  patch: {spec: {userData: '{}', amiSelectorTerms: [{id: ami-0123456789abcdef0}]}}
  expect: allow
- name: the service changes the AMI family
  id: AUTONODE-202
  user: system:hosted-cluster-config
  oldObject: objects/default.yaml
  patch: {spec: {amiFamily: Bottlerocket}}
  expect: allow
- name: the service creates a complete class
  id: AUTONODE-203
  user: system:hosted-cluster-config
  object:
    apiVersion: karpenter.k8s.aws/v1
    kind: EC2NodeClass
    metadata: {name: gpu}
    spec:
      amiFamily: Custom
      amiSelectorTerms: [{id: ami-0123456789abcdef0}]
      userData: '{}'
      instanceProfile: demo-worker
      subnetSelectorTerms: [{id: subnet-0a}]
      securityGroupSelectorTerms: [{id: sg-0a}]
  expect: allow
- name: the service cannot write status
  id: AUTONODE-204
  user: system:hosted-cluster-config
  subresource: status
  oldObject: objects/default.yaml
  patch: {status: {amis: []}}
  expect: deny
  message: status
- name: Karpenter writes status
  id: AUTONODE-205
  user: system:serviceaccount:kube-system:karpenter
  subresource: status
  oldObject: objects/default.yaml
  patch: {status: {instanceProfile: demo-worker}}
  expect: allow
- name: Karpenter adds its finalizer
  id: AUTONODE-206
  user: system:serviceaccount:kube-system:karpenter
  oldObject: objects/new.yaml
  patch: {metadata: {finalizers: [karpenter.k8s.aws/termination]}}
  expect: allow
- name: Karpenter removes its finalizer
  id: AUTONODE-207
  user: system:serviceaccount:kube-system:karpenter
  oldObject: objects/default.yaml
  patch: {metadata: {finalizers: null}}
  expect: allow
- name: Karpenter cannot change the user data
  id: AUTONODE-208
  user: system:serviceaccount:kube-system:karpenter
  oldObject: objects/default.yaml
  patch: {spec: {userData: echo hello}}
  expect: deny
  message: spec.userData
- name: an account named karpenter in another namespace cannot write status
  id: AUTONODE-209
  user: system:serviceaccount:default:karpenter
  subresource: status
  oldObject: objects/default.yaml
  patch: {status: {amis: []}}
  expect: deny
  message: status
- name: an SRE breaks the glass
  id: AUTONODE-210
  user: sam
  groups: [sre]
  oldObject: objects/default.yaml
  patch: {spec: {userData: echo hello}}
  expect: allow
