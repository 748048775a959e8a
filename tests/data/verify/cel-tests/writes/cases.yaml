apiVersion: fieldfence/v1
cases:
- {name: a create, object: &a {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}, expect: allow}
- {name: a dry run, object: *a, dryRun: true, expect: deny, message: a dry run}
- {name: a delete, oldObject: *a, operation: delete, expect: allow}
- name: the object is there again
  oldObject: *a
  operation: delete
  options: {propagationPolicy: Orphan}
  expect: deny
  message: orphans
