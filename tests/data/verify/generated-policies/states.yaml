# Each denial says what state the old object was in. Nobody may create one, the set-up included.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: states}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], resources: [configmaps, pods, services, namespaces], operations: [CREATE, UPDATE, DELETE]}
  variables:
  - {name: old, expression: oldObject.metadata}
  validations:
  - {expression: oldObject != null, message: nothing is created}
  - expression: oldObject == null || !has(variables.old.deletionTimestamp)
    messageExpression: "'terminating with ' + variables.old.finalizers[0]"
  - expression: oldObject == null || !has(variables.old.ownerReferences)
    messageExpression: "'owned by ' + variables.old.ownerReferences[0].name"
  - expression: oldObject == null || !oldObject.?data.locked.hasValue()
    messageExpression: "'locked by ' + oldObject.data.locked"
  - expression: oldObject == null || oldObject.?status.phase.orValue('') != 'Running'
    messageExpression: "'running with ' + oldObject.spec.ephemeralContainers[0].name"
  - expression: oldObject == null || !oldObject.?spec.clusterIP.orValue('').startsWith('172.')
    messageExpression: "'at ' + oldObject.spec.clusterIP"
  - expression: oldObject == null || variables.old.?uid.orValue('') != 'kept'
    messageExpression: "'generation ' + string(variables.old.generation)"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: states}
spec:
  policyName: states
  validationActions: [Deny]
