apiVersion: fieldfence/v1
given:
- objects/shop.yaml
- {apiVersion: v1, kind: Namespace, metadata: {name: vault}}
cases:
- name: an owned field
  id: PLAN-1
  user: alice
  groups: [tenants]
  extra: {example.com/team: [search]}
  oldObject: objects/gizmo.yaml
  patch: {spec: {image: "app:2"}}
  expect: deny
  message: The operator picks the image.
- {name: its owner, user: "system:serviceaccount:ops:operator-a", oldObject: &gizmo objects/gizmo.yaml, patch: {spec: {image: "app:2"}}, expect: allow}
- {name: break-glass, groups: [sre], oldObject: *gizmo, patch: {spec: {image: "app:2"}}, patchType: merge, expect: allow}
- name: a placeholder, and a field that is set on create
  operation: create
  resource: gizmos.example.com
  object: {apiVersion: example.com/v1, kind: Gizmo, metadata: {name: b}, spec: {image: none, zone: west, tier: silver}}
  dryRun: true
  expect: allow
- {name: immutable, user: operator, oldObject: *gizmo, patch: {spec: {zone: west}}, expect: deny}
- {name: once, user: operator, oldObject: *gizmo, patch: {spec: {serial: s-2}}, expect: deny}
- {name: values, user: operator, oldObject: *gizmo, patch: {spec: {tier: tin}}, expect: deny}
- {name: reserved, oldObject: *gizmo, patch: {spec: {tier: gold}}, expect: deny}
- {name: required, oldObject: *gizmo, patch: [{op: remove, path: /spec/tier}], patchType: json, expect: deny}
- {name: exclusive, oldObject: *gizmo, patch: {spec: {memory: large}}, expect: deny}
- {name: a list of owners, user: agent, oldObject: *gizmo, patch: {spec: {max-lag: 1}}, expect: allow}
- {name: a member, oldObject: *gizmo, patch: {metadata: {finalizers: []}}, expect: deny}
- {name: status, oldObject: *gizmo, subresource: status, patch: {status: {phase: Ready}}, expect: deny}
- {name: raw CEL refuses, oldObject: *gizmo, patch: {spec: {size: 11}}, expect: deny, message: at most 10}
- {name: raw CEL allows, operation: update, oldObject: *gizmo, patch: {spec: {size: 10}}, expect: allow}
- {name: delete, operation: delete, oldObject: *gizmo, options: {propagationPolicy: Orphan}, expect: deny, message: Gizmos are managed.}
- {name: the control plane, user: collector, operation: deletecollection, oldObject: *gizmo, expect: allow}
- name: a field of each item
  oldObject: &web
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web-1, namespace: shop, labels: {managed: "true"}, annotations: {state: live}}
    spec: &spec
      selector: {matchLabels: {app: web}}
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: app}]}}
  patch: &folder {spec: {template: {spec: {containers: [{name: app, workingDir: /tmp}]}}}}
  patchType: strategic
  expect: deny
- {name: a whole item, oldObject: *web, patch: {spec: {template: {spec: {containers: [{name: proxy, image: proxy}]}}}}, expect: deny}
- {name: switched off, oldObject: &paused {<<: *web, spec: {<<: *spec, paused: true}}, patch: *folder, expect: allow}
- {name: a door closed for all, oldObject: *paused, subresource: scale, patch: {spec: {replicas: 0}}, expect: deny}
- name: a warning
  operation: delete
  oldObject: &pod {apiVersion: v1, kind: Pod, metadata: {name: a, labels: {managed: "true"}}, spec: {containers: [{name: app, image: app}]}}
  expect: warn
- {name: a door left open, oldObject: *pod, subresource: eviction, expect: allow}
- {name: a connection, operation: connect, oldObject: *pod, subresource: exec, expect: allow}
- name: a confined agent
  user: agent
  oldObject: &map {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}
  patch: {metadata: {labels: {agent.example.com/seen: "true"}}}
  expect: allow
- name: a review
  review:
    apiVersion: admission.k8s.io/v1
    kind: AdmissionReview
    request:
      kind: {version: v1, kind: ConfigMap}
      resource: {version: v1, resource: configmaps}
      namespace: default
      name: a
      operation: CREATE
      userInfo: {username: agent}
      object: *map
  expect: deny
- {name: an audit, object: {<<: *map, metadata: {name: a, namespace: vault, labels: {owner: alice}}}, expect: audit}
- name: an expression that fails
  review:
    apiVersion: admission.k8s.io/v1
    kind: AdmissionReview
    request:
      kind: {group: example.com, version: v1, kind: Gizmo}
      resource: {group: example.com, version: v1, resource: gizmos}
      namespace: shop
      name: a
      operation: UPDATE
      userInfo: {username: operator}
      oldObject: &bare {apiVersion: example.com/v1, kind: Gizmo, metadata: {name: a}, spec: {image: a, tier: silver}}
      object: {<<: *bare, spec: {image: a, tier: silver, size: large}}
  expect: error
