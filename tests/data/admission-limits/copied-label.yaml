apiVersion: fieldfence/v1
cases:
- name: a user cannot create a Pod with the label
  user: alice
  object: &pod
    apiVersion: v1
    kind: Pod
    metadata: {name: a, labels: &labels {example.com/trusted: "true"}}
    spec: &spec {containers: [{name: a, image: a}]}
  expect: deny
  message: example.com/trusted
- name: a controller can
  user: system:serviceaccount:kube-system:replicaset-controller
  object: *pod
  expect: allow
- name: a user is told at once about a template
  user: alice
  object: &deployment
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: a}
    spec: {selector: {matchLabels: *labels}, template: {metadata: {labels: *labels}, spec: *spec}}
  expect: deny
  message: spec.template.metadata.labels
- name: the platform writes such a template
  user: pat
  groups: [platform-admins]
  object: *deployment
  expect: allow
- name: a user cannot go through a CronJob
  user: alice
  object:
    apiVersion: batch/v1
    kind: CronJob
    metadata: {name: a}
    spec:
      schedule: "@daily"
      jobTemplate:
        spec: {template: {metadata: {labels: *labels}, spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}
  expect: deny
  message: spec.jobTemplate
