apiVersion: fieldfence/v1
name: vaults
crds: [crd.yaml]
principals:
  owner: {users: [owner]}
rules:
- name: vault
  resource: vaults.example.com
  fields:
    spec.combination: {owner: owner, sensitive: true}
    spec.keys[name=*].value: {owner: owner, sensitive: true}
- name: secret
  resource: secrets
  fields: {data: owner}
