# Names an API group that does not exist.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: leaky}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [core], apiVersions: ["v1"], resources: [configmaps], operations: [UPDATE, DELETE]}
  validations:
  - expression: >-
      request.userInfo.username == 'system:serviceaccount:example-system:operator'
      || oldObject.metadata.?labels[?'example.com/locked'].orValue('') != 'true'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: leaky}
spec: {policyName: leaky, validationActions: [Deny]}
