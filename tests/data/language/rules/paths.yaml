# Each form of path, and which of several decides.
apiVersion: fieldfence/v1
name: paths
crds: [crds/things.yaml]
principals:
  owner: {users: [olga]}
  helper: {users: [hugo]}
rules:
- name: awkward
  resource: things.example.com
  match: {names: [awkward]}
  fields: {spec.in: owner, spec.namespace: owner, 'spec["max-lag"]': owner}
- name: specific
  resource: things.example.com
  match: {names: [specific]}
  fields: {spec: owner, spec.replicas: helper, spec.net.cidr: anyone}
- name: keys
  resource: things.example.com
  match: {names: [keys]}
  fields:
    spec.tags["a.b/*"]: owner
    spec.tags["a.b/open"]: anyone
    spec.tags["x*y*z"]: owner
- name: item
  resource: things.example.com
  match: {names: [item]}
  fields:
    spec.items[name=a]: owner
    spec.ports[port=443]: owner
- name: each-item
  resource: things.example.com
  match: {names: [each-item]}
  fields:
    spec.items[name=*].value: owner
- name: owned-list
  resource: things.example.com
  match: {names: [owned-list]}
  fields:
    spec.items: owner
    spec.items[name=*].note: anyone
    spec.items[name=mine]: anyone
    spec.items[name=mine].note: anyone
- name: member
  resource: things.example.com
  match: {names: [member]}
  fields:
    spec.zones: owner
    spec.zones[=mine]: anyone
- name: free-form
  resource: things.example.com
  match: {names: [free-form]}
  fields:
    spec.free.a.b: owner
    spec.free.list[name=a].value: owner
- name: whole
  resource: things.example.com
  match: {names: [whole]}
  fields: {.: owner}
