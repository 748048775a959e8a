apiVersion: fieldfence/v1
name: ways-round
crds: [crds.yaml]
principals:
  owner: {users: [olga]}
rules:
- name: metadata
  resource: [services, namespaces, daemonsets.apps, deployments.apps, pods]
  fields:
    metadata.labels["example.com/tier"]: owner
    metadata.annotations["example.com/tier"]: owner
    metadata.finalizers[=example.com/drain]: owner
- name: replicas
  resource: [deployments.apps, statefulsets.apps, replicationcontrollers]
  fields:
    spec.replicas: owner
    spec.template.spec.containers[name=*].env[name=MODE]: owner
- name: pod
  resource: pods
  match: {names: [guarded]}
  delete: owner
  fields:
    spec.nodeName: owner
    spec.ephemeralContainers: owner
    spec.containers[name=*].resources: owner
- name: autoscaler
  resource: horizontalpodautoscalers.autoscaling
  fields: {spec.behavior: owner, spec.metrics: {owner: owner, setOnCreate: anyone}}
- name: labelled
  resource: [configmaps, services]
  match: {labels: {example.com/locked: "true"}}
  delete: owner
  fields: {data: owner}
- name: gear
  resource: gears.example.com
  fields: {spec.teeth: owner, spec.mode: owner}
- name: definition
  resource: customresourcedefinitions.apiextensions.k8s.io
  match: {names: [gears.example.com]}
  delete: owner
  fields: {spec: owner}
  create: owner
