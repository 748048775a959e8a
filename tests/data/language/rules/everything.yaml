# Rules on every resource.
apiVersion: fieldfence/v1
name: everything
principals:
  owner: {users: [olga]}
  helper: {users: [hugo]}
rules:
- name: frozen
  resource: "*"
  match: {namespaces: [frozen]}
  create: owner
  delete: owner
  fields: {.: owner}
- name: tier
  resource: "*"
  fields:
    metadata.labels["example.com/tier"]: owner
