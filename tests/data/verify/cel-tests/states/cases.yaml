apiVersion: fieldfence/v1
cases:
- name: a create is denied
  object: {apiVersion: v1, kind: ConfigMap, metadata: {name: same, namespace: shop}}
  expect: deny
- name: one name, locked by ann
  oldObject: {apiVersion: v1, kind: ConfigMap, metadata: {name: same, namespace: shop}, data: {locked: ann}}
  patch: {data: {a: b}}
  expect: deny
  message: locked by ann
- name: one name, not locked
  oldObject: {apiVersion: v1, kind: ConfigMap, metadata: {name: same, namespace: shop}}
  patch: [{op: add, path: /data, value: {a: b}}]
  expect: allow
- name: one name, locked by bob, in a deletecollection
  oldObject: {apiVersion: v1, kind: ConfigMap, metadata: {name: same, namespace: shop}, data: {locked: bob}}
  operation: deletecollection
  expect: deny
  message: locked by bob
- name: a deletecollection sees only its own object
  oldObject: {apiVersion: v1, kind: ConfigMap, metadata: {name: other, namespace: shop}}
  operation: deletecollection
  expect: allow
- name: an object that is being deleted
  oldObject:
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: same, finalizers: [example.com/drain], deletionTimestamp: "2026-01-01T00:00:00Z"}
  patch: {metadata: {finalizers: null}}
  expect: deny
  message: terminating with example.com/drain
- name: a namespace that is being deleted
  oldObject:
    apiVersion: v1
    kind: Namespace
    metadata: {name: shop, finalizers: [example.com/bill], deletionTimestamp: "2026-01-01T00:00:00Z"}
    status: {phase: Terminating}
  patch: {metadata: {labels: {a: b}}}
  expect: deny
  message: terminating with example.com/bill
- name: an owner that does not exist
  oldObject:
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: same
      ownerReferences: [{apiVersion: v1, kind: Secret, name: gone, uid: "1"}]
  operation: delete
  expect: deny
  message: owned by gone
- name: a Pod with status and a debugging container
  oldObject:
    apiVersion: v1
    kind: Pod
    metadata: {name: web}
    spec:
      containers: [{name: app, image: app}]
      ephemeralContainers: [{name: debug, image: shell}]
    status: {phase: Running}
  operation: delete
  expect: deny
  message: running with debug
- name: a Service with another cluster's address
  oldObject:
    apiVersion: v1
    kind: Service
    metadata: {name: web}
    spec: {clusterIP: 172.30.0.9, ports: [{port: 80}]}
  patch: {metadata: {labels: {a: b}}}
  expect: deny
  message: at 172.30.0.9
- name: a whole object with another cluster's stamps
  oldObject: &stamped
    apiVersion: v1
    kind: ConfigMap
    metadata: {name: stamped, uid: kept, resourceVersion: "987654", generation: 7}
  object: *stamped
  expect: deny
  message: generation 7
- name: a headless Service with no ports
  oldObject: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {clusterIP: None}}
  patch: {metadata: {labels: {a: b}}}
  expect: allow
- name: a Pod whose priority class is gone
  oldObject:
    apiVersion: v1
    kind: Pod
    metadata: {name: web}
    spec: {containers: [{name: app, image: app}], priorityClassName: gone, priority: 10}
  operation: delete
  expect: allow
