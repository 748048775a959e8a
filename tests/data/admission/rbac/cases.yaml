apiVersion: fieldfence/v1
given:
- {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: approver}
  rules:
  - {apiGroups: [''], resources: [pods, '*/scale'], verbs: [approve]}
  - {apiGroups: ['*'], resources: ['*'], resourceNames: [mine], verbs: [bless]}
  - {nonResourceURLs: ['/debug/*'], verbs: [get]}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata: {name: ann}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: approver}
  subjects: [{kind: User, name: ann}]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: {name: robots, namespace: shop}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: approver}
  subjects: [{kind: ServiceAccount, name: robot}]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: {name: accounts, namespace: shop}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: approver}
  subjects: [{kind: Group, name: 'system:serviceaccounts:lab'}]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: {name: root, namespace: shop}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
  subjects: [{kind: User, name: root}]
cases:
- name: a cluster binding holds in every namespace
  user: ann
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: question}, data: {resource: pods, namespace: shop, verb: approve, reason: 'RBAC: allowed by ClusterRoleBinding "ann" of ClusterRole "approver" to User "ann"'}}
  expect: allow
- name: another verb
  user: ann
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: question}, data: {resource: pods, verb: get}}
  expect: deny
  message: |-
    refused
- name: another group
  user: ann
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: question}, data: {group: apps, resource: pods, verb: approve}}
  expect: deny
  message: |-
    refused
- name: a resource does not cover its subresources
  user: ann
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: question}, data: {resource: pods, subresource: log, verb: approve}}
  expect: deny
  message: |-
    refused
- name: a subresource of any resource
  user: ann
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: question}, data: {resource: anything, subresource: scale, verb: approve}}
  expect: allow
- name: a named object
  user: ann
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: question}, data: {resource: pods, subresource: log, name: mine, verb: bless}}
  expect: allow
- name: no name where names are listed
  user: ann
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: question}, data: {resource: pods, verb: bless}}
  expect: deny
  message: |-
    refused
- name: a path under a wildcard
  user: ann
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: question}, data: {path: /debug/pprof}}
  expect: allow
- name: a path beside it
  user: ann
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: question}, data: {path: /debugger}}
  expect: deny
  message: |-
    refused
- name: an account of the binding's own namespace
  user: system:serviceaccount:shop:robot
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: question}, data: {resource: pods, namespace: shop, verb: approve, reason: 'RBAC: allowed by RoleBinding "robots/shop" of ClusterRole "approver" to ServiceAccount "robot/shop"'}}
  expect: allow
- name: a role binding holds nowhere else
  user: system:serviceaccount:shop:robot
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: question}, data: {resource: pods, namespace: lab, verb: approve}}
  expect: deny
  message: |-
    refused
- name: an account has the group of its namespace
  user: system:serviceaccount:lab:any
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: question}, data: {resource: pods, namespace: shop, verb: approve}}
  expect: allow
- name: the request itself is allowed
  user: bob
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: question}, data: {resource: configmaps, namespace: default, verb: create}}
  expect: allow
- name: but not in another namespace
  user: bob
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: question}, data: {resource: configmaps, namespace: shop, verb: create}}
  expect: deny
  message: |-
    refused
- name: a built-in role
  user: root
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: question}, data: {resource: secrets, namespace: shop, verb: get}}
  expect: allow
- name: a built-in binding
  user: bob
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: question}, data: {path: /apis}}
  expect: allow
- name: a controller's built-in rights
  user: system:serviceaccount:kube-system:deployment-controller
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: question}, data: {group: apps, resource: replicasets, namespace: shop, verb: create}}
  expect: allow
