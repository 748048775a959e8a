# Whom and what a rule is about, and that it cannot be switched off.
apiVersion: fieldfence/v1
name: scope
crds: [crds/things.yaml]
principals:
  owner: {users: [olga]}
  helper: {users: [hugo]}
  robots: {users: ["robot-*"], groups: ["team:*:ci"], serviceAccounts: [ci-*/runner]}
  sre: {groups: [sre]}
  janitor: {users: [janitor]}
breakGlass: sre
controlPlane: janitor
rules:
- name: principals
  resource: things.example.com
  match: {names: [principals]}
  create: robots
- name: labelled
  resource: things.example.com
  match: {labels: {guard: "on"}}
  fields: {spec.text: [owner, helper], spec.other: owner}
- name: live
  resource: things.example.com
  match: {namespaceLabels: {stage: live}}
  delete: owner
  fields: {spec.in: owner}
- name: switched
  resource: things.example.com
  match: {names: [switched]}
  when: {spec.locked: true}
  unless: {spec.tier: [free, trial]}
  fields: {spec.locked: helper, spec.tier: helper, spec.text: owner}
- name: confined
  resource: things.example.com
  match: {names: [confined]}
  appliesTo: helper
  fields: {spec: nobody, spec.text: helper}
  validations: [{expression: "object.spec.?text != optional.of('bad')", message: not bad}]
- name: warned
  resource: things.example.com
  match: {names: [warned]}
  mode: warn
  fields: {spec.text: owner}
- name: audited
  resource: things.example.com
  match: {names: [audited]}
  mode: audit
  fields: {spec.text: owner}
- name: first
  resource: things.example.com
  match: {names: [both]}
  fields: {spec.text: [owner, helper]}
- name: both
  resource: things.example.com
  match: {names: [both]}
  fields: {spec.text: owner}
- name: collected
  resource: things.example.com
  match: {names: [collected]}
  delete: owner
  fields: {metadata.finalizers: owner}
