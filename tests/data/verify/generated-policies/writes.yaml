# This policy can tell a dry run from a write.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: writes}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE, DELETE]}
  validations:
  - {expression: "!request.dryRun", message: a dry run}
  - {expression: "request.options.?propagationPolicy.orValue('') != 'Orphan'", message: orphans}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: writes}
spec:
  policyName: writes
  validationActions: [Deny]
