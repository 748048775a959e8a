# Forgets one of the kinds.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: leaky}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [apps], apiVersions: ["v1"], resources: [deployments], operations: [CREATE, UPDATE]}
  validations:
  - expression: >-
      !has(object.spec.template.spec.hostNetwork)
  - expression: >-
      object.spec.template.spec.?volumes.orValue([]).all(volume, !has(volume.hostPath))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: leaky}
spec: {policyName: leaky, validationActions: [Deny]}
