# A careless policy, whose messages quote secrets.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: quoting}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: ['', example.com], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [secrets, vaults]}
  validations:
  - expression: request.userInfo.username != 'eve'
    messageExpression: >-
      'eve sent ' + string(object.?data.?word.orValue(object.?spec.?combination.orValue('')))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: quoting}
spec: {policyName: quoting, validationActions: [Deny]}
