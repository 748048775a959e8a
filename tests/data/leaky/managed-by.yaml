# Forgets /status, through which the label can be stripped.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: leaky}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [UPDATE, DELETE]}
  validations:
  - expression: >-
      request.userInfo.username == 'system:serviceaccount:example-system:operator'
      || oldObject.metadata.?labels[?'example.com/managed-by'].orValue('') != 'operator'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: leaky}
spec: {policyName: leaky, validationActions: [Deny]}
