# Looks at the value, and not at whether it changed.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: leaky}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [example.com], apiVersions: ["v1"], resources: [widgets], operations: [CREATE, UPDATE]}
  validations:
  - expression: >-
      request.userInfo.username == 'system:serviceaccount:example-system:operator'
      || object.?spec.?managementState.orValue('') != 'Removed'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: leaky}
spec: {policyName: leaky, validationActions: [Deny]}
