# Each key of a field.
apiVersion: fieldfence/v1
name: fields
crds: [crds/things.yaml]
principals:
  owner: {users: [olga]}
  helper: {users: [hugo]}
rules:
- name: owned
  resource: things.example.com
  match: {names: [owned]}
  fields: {spec.text: owner, spec.tags: owner, spec.zones: owner}
- name: defaulted
  resource: things.example.com
  match: {names: [defaulted]}
  fields: {spec.tier: owner, spec.net.mtu: owner, "spec.ports[port=*].protocol": owner}
- name: set-on-create
  resource: things.example.com
  match: {names: [set-on-create]}
  fields:
    spec.text: {owner: owner, setOnCreate: helper}
- name: placeholder
  resource: things.example.com
  match: {names: [placeholder]}
  fields:
    spec.net: {owner: owner, placeholder: {cidr: none}}
    spec.ratio: {owner: owner, placeholder: 1}
- name: once
  resource: things.example.com
  match: {names: [once]}
  fields:
    spec.text: {owner: owner, once: true}
    spec.tags["id/*"]: {owner: owner, once: true}
- name: values
  resource: things.example.com
  match: {names: [values]}
  fields:
    spec.port: {values: [80, http]}
    spec.ratio: {values: [0.5, 1]}
    spec.items[name=*].value: {values: [a]}
    spec.zones[=*]: {values: [north, south]}
- name: reserved
  resource: things.example.com
  match: {names: [reserved]}
  fields:
    spec.text: {reserved: {gold: owner, silver: [owner, helper]}}
    spec.replicas: {reserved: {0: owner}}
    spec.locked: {reserved: {true: owner}}
- name: required
  resource: things.example.com
  match: {names: [required]}
  fields:
    spec.net.cidr: {required: true}
    spec.items[name=*].value: {required: true}
- name: exclusive
  resource: things.example.com
  match: {names: [exclusive]}
  exclusive: [[spec.text, spec.other, 'spec.tags["a/*"]']]
