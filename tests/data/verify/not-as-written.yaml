# The policy refuses everything, and says what it saw: `GROUPS; NAME; NUMBER OF EXTRAS; REPLICAS`.
apiVersion: fieldfence/v1
cases:
- name: a review whose user has no groups
  review: &review
    apiVersion: admission.k8s.io/v1
    kind: AdmissionReview
    request: &request
      kind: {version: v1, kind: ConfigMap}
      resource: {version: v1, resource: configmaps}
      namespace: shop
      name: a
      operation: CREATE
      userInfo: {username: ann}
      object: &map {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}
  expect: deny
- name: a review by an account with no groups
  review: {<<: *review, request: {<<: *request, userInfo: {username: "system:serviceaccount:shop:web"}}}
  expect: deny
- name: a review of an object with no defaults
  review: &undefaulted
    <<: *review
    request:
      <<: *request
      kind: {version: v1, kind: ReplicationController}
      resource: {version: v1, resource: replicationcontrollers}
      object:
        apiVersion: v1
        kind: ReplicationController
        metadata: {name: a}
        spec: {template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}}
  expect: deny
- {name: skipped since it needs the default to be absent, review: *undefaulted, expect: deny, message: "a; 0; 0"}
- {name: skipped since it needs no groups, review: *review, expect: deny, message: "request: ; a"}
- {name: skipped since a header is trimmed, user: "ann ", object: *map, expect: deny}
- {name: an extra with no value, extra: {team: []}, object: *map, expect: deny}
- {name: a generated name, object: {<<: *map, metadata: {generateName: a-}}, expect: deny}
- name: a patch that tests another cluster's version
  oldObject: &saved {<<: *map, metadata: {name: a, resourceVersion: "77", uid: saved}}
  patch: [{op: test, path: /metadata/resourceVersion, value: "77"}, {op: add, path: /data, value: {a: b}}]
  expect: deny
- name: a delete with preconditions
  oldObject: *saved
  operation: delete
  options: {preconditions: {resourceVersion: "77", uid: saved}}
  expect: deny
- name: a name that a field selector must escape
  oldObject: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: 'a,b=c\d'}}
  operation: deletecollection
  expect: deny
