# Forgets /scale.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: leaky}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [example.com], apiVersions: ["v1"], resources: [widgets, widgets/status], operations: [UPDATE]}
  validations:
  - expression: >-
      request.userInfo.username == 'system:serviceaccount:example-system:operator'
      || !(oldObject.?status.?authority.orValue('') in ['Other', 'Migrating'])
      || ['image', 'endpoint', 'token', 'size', 'replicas', 'managementState']
      .all(key, object.?spec[?key] == oldObject.?spec[?key])
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: leaky}
spec: {policyName: leaky, validationActions: [Deny]}
