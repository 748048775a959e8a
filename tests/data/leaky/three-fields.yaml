# Covers updates only.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: leaky}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [example.com], apiVersions: ["v1"], resources: [widgets], operations: [UPDATE]}
  validations:
  - expression: >-
      request.userInfo.username == 'system:serviceaccount:example-system:operator'
      || (object.?spec.?image == oldObject.?spec.?image
      && object.?spec.?endpoint == oldObject.?spec.?endpoint
      && object.?spec.?token == oldObject.?spec.?token)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: leaky}
spec: {policyName: leaky, validationActions: [Deny]}
