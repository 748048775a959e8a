# A class in use: the service and Karpenter have both done their work.
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: default
  finalizers: [karpenter.k8s.aws/termination]
spec:
  amiFamily: Custom
  amiSelectorTerms: [{id: ami-0123456789abcdef0}]
  userData: '{"ignition":{"version":"3.2.0"}}'
  instanceProfile: demo-worker
  subnetSelectorTerms: [{tags: {karpenter.sh/discovery: demo}}]
  securityGroupSelectorTerms: [{tags: {karpenter.sh/discovery: demo}}]
  tags: {team: payments}
status:
  amis:
  - id: ami-0123456789abcdef0
    requirements: [{key: kubernetes.io/arch, operator: In, values: [amd64]}]
