# A provider runs Karpenter inside its customer's cluster. The customer is cluster admin, and tunes
# subnets, tags and disks. What a node boots, and how it joins, stays with the provider.
apiVersion: fieldfence/v1
name: autonode
crds: [crds/ec2nodeclasses.yaml]
principals:
  service: {users: ["system:hosted-cluster-config"]}
  karpenter: {serviceAccounts: [kube-system/karpenter]}
  sre: {groups: [sre]}
breakGlass: sre
rules:
- name: nodeclass
  resource: ec2nodeclasses.karpenter.k8s.aws
  fields:
    spec.userData:
      owner: service
      sensitive: true
      because: Nodes join the cluster with it.
    spec.amiFamily:
      owner: service
      placeholder: Custom
      because: The provider chooses the node image. Create the class with amiFamily Custom.
    # The schema requires a term. No image has this id, so no node starts before the service replaces it.
    spec.amiSelectorTerms:
      owner: service
      placeholder: [{id: ami-0}]
      because: The provider chooses the node image. Create the class with the one term id ami-0.
    status:
      owner: karpenter
      because: Karpenter launches nodes from status.amis.
    metadata.finalizers[=karpenter.k8s.aws/termination]:
      owner: karpenter
      because: Karpenter removes it once the nodes of this class are gone.
- name: definition
  resource: customresourcedefinitions.apiextensions.k8s.io
  match: {names: [ec2nodeclasses.karpenter.k8s.aws]}
  create: service
  delete: service
  fields:
    .: service
  because: A changed schema could drop or default the provider's fields, and a deleted one takes every class with it.
