# Compares only while there are annotations, and forgets /status.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: leaky}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: ["v1"], resources: [pods], operations: [UPDATE]}
  validations:
  - expression: >-
      !has(object.metadata.annotations) || !has(oldObject.metadata.annotations)
      || object.metadata.annotations[?'example.com/network'] == oldObject.metadata.annotations[?'example.com/network']
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: leaky}
spec: {policyName: leaky, validationActions: [Deny]}
