# Users tune the workloads that an operator manages, and cannot detach them from it.
apiVersion: fieldfence/v1
name: workload-overrides
principals:
  operator: {serviceAccounts: [example-system/example-operator]}
rules:
- name: managed
  resource: [deployments.apps, daemonsets.apps]
  match:
    labels: {app.kubernetes.io/managed-by: example-operator}
  create: operator
  because: The operator manages this workload.
  fields:
    spec: operator

    # Permitted
    spec.replicas: anyone
    spec.template.metadata.labels: anyone
    spec.template.metadata.annotations: anyone
    spec.template.spec.tolerations: anyone
    spec.template.spec.containers[name=*].image: anyone
    spec.template.spec.containers[name=*].args: anyone
    spec.template.spec.containers[name=*].env: anyone
    spec.template.spec.containers[name=*].resources: anyone
    spec.template.spec.containers[name=sidecar]: anyone
    spec.template.spec.containers[name=sidecar].args[=--operator-*]: anyone

    # Protected
    spec.selector:
      owner: operator
      because: The operator finds its Pods by it.
    spec.template.spec.serviceAccountName:
      owner: operator
      because: The workload's permissions are bound to this account.
    spec.template.spec.affinity.nodeAffinity:
      owner: operator
      because: The operator chooses the nodes that can run the workload.
    spec.template.spec.containers:
      owner: operator
      because: Check the container's name. Only one named sidecar can be added, and in the others only image, args, env and resources can change.
    spec.template.spec.containers[name=*].args[=--operator-*]:
      owner: operator
      because: The operator configures the workload with these. A patch replaces all arguments, so repeat them.
    metadata.ownerReferences:
      owner: operator
      because: They tie the workload's life to the operator's resource.
    metadata.labels["operator.example.com/*"]: &bookkeeping
      owner: operator
      because: The operator keeps its state under this prefix. Use one of your own.
    metadata.annotations["operator.example.com/*"]: *bookkeeping
    spec.template.metadata.labels["operator.example.com/*"]: *bookkeeping
    spec.template.metadata.annotations["operator.example.com/*"]: *bookkeeping
