apiVersion: fieldfence/v1
cases:
- name: status
  oldObject: &pod
    apiVersion: v1
    kind: Pod
    metadata: {name: web}
    spec: {containers: [{name: app, image: app}]}
  subresource: status
  patch: {status: {phase: Running}}
  expect: deny
  message: UPDATE status Pod
- name: ephemeral containers
  oldObject: *pod
  subresource: ephemeralcontainers
  patch: {spec: {ephemeralContainers: [{name: debug, image: shell}]}}
  expect: deny
  message: UPDATE ephemeralcontainers Pod
- name: binding
  oldObject: *pod
  subresource: binding
  object: {apiVersion: v1, kind: Binding, metadata: {name: web}, target: {name: node}}
  expect: deny
  message: CREATE binding Binding
- {name: eviction, oldObject: *pod, subresource: eviction, expect: deny, message: CREATE eviction Eviction}
- {name: an admitted eviction, user: root, oldObject: *pod, subresource: eviction, expect: allow}
- {name: attach, oldObject: *pod, subresource: attach, expect: deny, message: CONNECT attach PodAttachOptions}
- {name: portforward, oldObject: *pod, subresource: portforward, expect: deny, message: CONNECT portforward}
- {name: proxy, oldObject: *pod, subresource: proxy, expect: deny, message: CONNECT proxy PodProxyOptions}
- {name: an admitted exec has nowhere to go, user: root, oldObject: *pod, subresource: exec, expect: allow}
- name: exec, with its command
  user: root
  oldObject: *pod
  subresource: exec
  object: {apiVersion: v1, kind: PodExecOptions, command: [rm, -r], stdout: true}
  expect: deny
  message: no removing
- name: finalize
  oldObject: {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
  subresource: finalize
  patch: {spec: {finalizers: []}}
  expect: deny
  message: UPDATE finalize Namespace
- name: token
  oldObject: {apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}}
  subresource: token
  expect: deny
  message: CREATE token TokenRequest
- name: scale
  oldObject: &deployment
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: [{name: app, image: app}]}
  subresource: scale
  patch: {spec: {replicas: 0}}
  expect: deny
  message: UPDATE scale Scale
- name: a review of an eviction, whose Pod is not known
  review:
    apiVersion: admission.k8s.io/v1
    kind: AdmissionReview
    request:
      kind: {group: policy, version: v1, kind: Eviction}
      resource: {version: v1, resource: pods}
      subResource: eviction
      name: unknown
      namespace: far
      operation: CREATE
      userInfo: {username: root, groups: ["system:authenticated"]}
      object: {apiVersion: policy/v1, kind: Eviction, metadata: {name: unknown, namespace: far}}
  expect: allow
- name: a review of a status update
  review:
    apiVersion: admission.k8s.io/v1
    kind: AdmissionReview
    request:
      kind: {version: v1, kind: Pod}
      resource: {version: v1, resource: pods}
      subResource: status
      name: web
      namespace: default
      operation: UPDATE
      userInfo: {username: kubelet, uid: "7", groups: ["system:authenticated"]}
      object: *pod
      oldObject: *pod
  expect: deny
  message: UPDATE status Pod
