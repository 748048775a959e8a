apiVersion: fieldfence/v1
cases:
- name: a hand edit is refused, and points to Git
  id: ADDONS-101
  user: alice
  oldObject: objects/edge.yaml
  patch: {spec: {applicationManager: {enabled: true}}}
  expect: deny
  message: override in Git
- name: so is a label added by hand
  id: ADDONS-102
  user: alice
  oldObject: objects/edge.yaml
  patch: {metadata: {labels: {site: north}}}
  expect: deny
  message: override in Git
- name: so is a config created by hand
  id: ADDONS-103
  user: alice
  object: objects/edge.yaml
  expect: deny
  message: override in Git
- name: so is a delete
  id: ADDONS-104
  user: alice
  operation: delete
  oldObject: objects/edge.yaml
  expect: deny
  message: override in Git
- name: a user cannot switch the search collector
  id: ADDONS-105
  user: alice
  oldObject: objects/edge.yaml
  patch: {spec: {searchCollector: {enabled: true}}}
  expect: deny
  message: spec.searchCollector.enabled
- name: a user cannot hold a config with a finalizer
  id: ADDONS-106
  user: alice
  oldObject: objects/edge.yaml
  patch: {metadata: {finalizers: [example.com/keep]}}
  expect: deny
  message: metadata.finalizers
- name: a user cannot hand a config to the garbage collector
  id: ADDONS-107
  user: alice
  oldObject: objects/edge.yaml
  patch: {metadata: {ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: gone, uid: "1"}]}}
  expect: deny
  message: metadata.ownerReferences
- name: a user cannot write status
  id: ADDONS-108
  user: alice
  subresource: status
  oldObject: objects/edge.yaml
  patch: {status: {ocpGlobalProxy: {httpProxy: "http://proxy.example.com"}}}
  expect: deny
  message: status
- name: an on-call engineer switches the search collector
  id: ADDONS-109
  user: olga
  groups: [on-call]
  oldObject: objects/edge.yaml
  patch: {spec: {searchCollector: {enabled: true}}}
  expect: allow
- name: an on-call engineer cannot change the search collector's proxy
  id: ADDONS-110
  user: olga
  groups: [on-call]
  oldObject: objects/edge.yaml
  patch: {spec: {searchCollector: {enabled: true, proxyPolicy: CustomProxy}}}
  expect: deny
  message: override in Git
- name: an on-call engineer cannot switch another add-on
  id: ADDONS-111
  user: olga
  groups: [on-call]
  oldObject: objects/edge.yaml
  patch: {spec: {applicationManager: {enabled: true}}}
  expect: deny
  message: override in Git
- name: Git creates a config
  id: ADDONS-112
  user: system:serviceaccount:openshift-gitops:openshift-gitops-argocd-application-controller
  object: objects/edge.yaml
  expect: allow
- name: Git switches add-ons
  id: ADDONS-113
  user: system:serviceaccount:openshift-gitops:openshift-gitops-argocd-application-controller
  oldObject: objects/edge.yaml
  patch: {spec: {applicationManager: {enabled: true}, searchCollector: {enabled: true}}}
  expect: allow
- name: Git deletes a config
  id: ADDONS-114
  user: system:serviceaccount:openshift-gitops:openshift-gitops-argocd-application-controller
  operation: delete
  oldObject: objects/edge.yaml
  expect: allow
- name: the controller writes status
  id: ADDONS-115
  user: system:serviceaccount:open-cluster-management:klusterlet-addon-controller-v2
  subresource: status
  oldObject: objects/edge.yaml
  patch: {status: {ocpGlobalProxy: {httpProxy: "http://proxy.example.com"}}}
  expect: allow
- name: the controller adds a finalizer
  id: ADDONS-116
  user: system:serviceaccount:open-cluster-management:klusterlet-addon-controller-v2
  oldObject: objects/edge.yaml
  patch: {metadata: {finalizers: [agent.open-cluster-management.io/cleanup]}}
  expect: allow
- name: the namespace controller clears a deleted namespace
  id: ADDONS-117
  user: system:serviceaccount:kube-system:namespace-controller
  operation: deletecollection
  oldObject: objects/edge.yaml
  expect: allow
- name: a user cannot tell the GitOps tool to look away
  id: ADDONS-118
  user: alice
  oldObject: objects/edge.yaml
  patch: {metadata: {annotations: {argocd.argoproj.io/compare-options: IgnoreExtraneous}}}
  expect: deny
  message: override in Git
