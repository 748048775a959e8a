apiVersion: fieldfence/v1
name: doors
principals:
  owner: {users: [owner]}
rules:
- name: settings
  resource: configmaps
  match: {namespaceLabels: {tier: gold}}
  delete: owner
  fields: {data.locked: owner}
- name: size
  resource: deployments.apps
  match: {namespaces: [shop]}
  fields: {spec.replicas: owner, status: owner}
- name: placement
  resource: pods
  match: {namespaces: [shop]}
  delete: owner
  fields: {spec.nodeName: owner}
