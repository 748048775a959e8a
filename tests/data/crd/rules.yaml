apiVersion: fieldfence/v1
name: gadgets
crds: [gadgets.yaml]
principals:
  service: {users: [service]}
rules:
- name: gadget
  resource: gadgets.example.com
  facade:
    group: provider.example.com
    kind: Proxy
    operatorSpec:
      paused: {type: boolean}
  fields:
    spec.image: service
    spec.max-size: service
    spec.zone: service
    spec.certificate: service
    spec.network.mode: service
    spec.notes[a=*].theAuthorOfThisNote: service
    spec.parts[name=*].token: service
    spec.parts[name=main].size: service
    spec.parts[name=system-*]: service
    spec.tags["provider/*"]: service
    spec.tags["provider/hint"]: anyone
    spec.tags.owner: service
    spec.args: service
    spec.args[=--log-*]: anyone
    spec.free.secret.value: service
    spec.tier: {values: [low, high, gold], reserved: {gold: service}}
