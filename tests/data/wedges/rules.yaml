# Far stricter than anyone should be, in the namespace `strict`.
apiVersion: fieldfence/v1
name: strict
principals:
  owner: {users: [olga]}
rules:
- name: labelled
  resource: "*"
  match: {labels: {example.com/locked: "true"}}
  leaveOpen: [scale, eviction, binding]
  create: owner
  delete: owner
  fields: {.: owner}
- name: workloads
  resource: [deployments.apps, daemonsets.apps, configmaps, serviceaccounts, persistentvolumeclaims]
  match: {namespaces: [strict]}
  create: owner
  delete: owner
  fields: {.: owner}
- name: pods
  resource: pods
  match: {namespaces: [strict], names: [guarded]}
  create: owner
  delete: owner
  fields: {.: owner}
- name: children
  resource: replicasets.apps
  match: {namespaces: [strict]}
  delete: owner
  fields: {metadata.annotations: owner, metadata.finalizers: owner}
- name: job-pods
  resource: pods
  match: {namespaces: [strict], names: [once-*]}
  fields:
    metadata.finalizers: {owner: owner, setOnCreate: anyone}
- name: pod-label
  resource: pods
  fields:
    metadata.labels["example.com/trusted"]: owner
- name: volumes
  resource: persistentvolumes
  create: owner
  delete: owner
  fields: {metadata.finalizers: owner}
- name: namespace
  resource: namespaces
  match: {names: [strict]}
  create: owner
  delete: owner
  fields: {.: owner}
- name: definition
  resource: customresourcedefinitions.apiextensions.k8s.io
  match: {names: [widgets.example.com]}
  create: owner
  delete: owner
  fields: {.: owner}
