# Forgets /status and /finalize.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: leaky}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: ["v1"], resources: [namespaces], operations: [UPDATE]}
  validations:
  - expression: >-
      object.metadata.?labels[?'example.com/tenant'] == oldObject.metadata.?labels[?'example.com/tenant']
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: leaky}
spec: {policyName: leaky, validationActions: [Deny]}
