# This policy asks what else the user may do.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: rights}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE, UPDATE, DELETE]}
    - {apiGroups: ["rbac.authorization.k8s.io"], apiVersions: [v1], resources: [roles], operations: [CREATE]}
  variables:
  - {name: may, expression: "authorizer.group('').resource('configmaps').namespace('default')"}
  validations:
  - {expression: "!['create', 'delete'].exists(verb, variables.may.check(verb).allowed())", message: too many rights}
  - {expression: "variables.may.check('approve').allowed()", message: not an approver}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: rights}
spec:
  policyName: rights
  validationActions: [Deny]
