# Forgets finalizers and owner references, looks for its prefix anywhere in a key, and needs annotations.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: leaky}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: ["v1"], resources: [nodes], operations: [UPDATE]}
  validations:
  - expression: >-
      request.userInfo.username != 'system:serviceaccount:example-system:agent'
      || (object.spec == oldObject.spec && object.metadata.annotations == oldObject.metadata.annotations
      && [object, oldObject].all(one, one.metadata.?labels.orValue({}).all(key,
      key.contains('agent.example.com/') || object.metadata.?labels[?key] == oldObject.metadata.?labels[?key])))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: leaky}
spec: {policyName: leaky, validationActions: [Deny]}
