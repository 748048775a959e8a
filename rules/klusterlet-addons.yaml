# Git is the source of truth for edge clusters. A hand edit is refused at once, not reverted later.
apiVersion: fieldfence/v1
name: klusterlet-addons
crds: [crds/klusterletaddonconfigs.yaml]
principals:
  gitops: {serviceAccounts: [openshift-gitops/openshift-gitops-argocd-application-controller]}
  controller: {serviceAccounts: [open-cluster-management/klusterlet-addon-controller*]}
  on-call: {groups: [on-call]}
rules:
- name: from-git
  resource: klusterletaddonconfigs.agent.open-cluster-management.io
  create: gitops
  delete: gitops
  fields:
    .: gitops
    spec.searchCollector.enabled: [gitops, on-call]
    metadata.finalizers: [gitops, controller]
    status:
      owner: controller
      because: The add-on controller reports it.
  because: Git is the source of truth, and would revert this. Use this cluster's override in Git.
