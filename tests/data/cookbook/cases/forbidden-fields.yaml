apiVersion: fieldfence/v1
cases:
- name: a Deployment without the fields is created
  user: alice
  object: &plain
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: a},
      spec: {selector: {matchLabels: {app: a}},
        template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}}}
  expect: allow
- name: it cannot gain one
  user: alice
  oldObject: *plain
  patch: {spec: {template: {spec: {volumes: [{name: root, hostPath: {path: /}}]}}}}
  expect: deny
  message: hostPath
- name: it gains another kind of volume
  user: alice
  oldObject: *plain
  patch: {spec: {template: {spec: {volumes: [{name: scratch, emptyDir: {}}]}}}}
  expect: allow
- name: a DaemonSet cannot be created with one
  user: alice
  object: &networked
    {apiVersion: apps/v1, kind: DaemonSet, metadata: {name: a},
      spec: {selector: {matchLabels: {app: a}},
        template: {metadata: {labels: {app: a}}, spec: {hostNetwork: true, containers: [{name: a, image: a}]}}}}
  expect: deny
  message: hostNetwork
- name: one from before the rule can be edited
  user: alice
  oldObject: *networked
  patch: {spec: {minReadySeconds: 5}}
  expect: allow
