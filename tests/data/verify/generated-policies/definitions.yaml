# CRDs are themselves under test, and so are the objects that they define.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: definitions}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: ["apiextensions.k8s.io"], apiVersions: [v1], resources: [customresourcedefinitions], operations: [CREATE, UPDATE, DELETE]}
  validations:
  - expression: request.userInfo.username in ['owner', 'system:apiserver']
    message: only the owner
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: definitions}
spec:
  policyName: definitions
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: widgets}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: ["example.com"], apiVersions: [v1], resources: [widgets], operations: [CREATE, UPDATE]}
  validations:
  - expression: "false"
    messageExpression: "'size ' + string(object.size)"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: widgets}
spec:
  policyName: widgets
  validationActions: [Deny]
