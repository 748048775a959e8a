apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: question}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [configmaps], operations: [CREATE], resourceNames: [question]}
  variables:
  - {name: q, expression: object.data}
  - name: answer
    expression: >-
      has(variables.q.path) ? authorizer.path(variables.q.path).check('get') :
      authorizer.group(variables.q.?group.orValue('')).resource(variables.q.resource)
      .subresource(variables.q.?subresource.orValue('')).namespace(variables.q.?namespace.orValue(''))
      .name(variables.q.?name.orValue('')).check(variables.q.verb)
  validations:
  - {expression: variables.answer.allowed(), message: refused}
  - {expression: '!has(variables.q.reason) || variables.answer.reason() == variables.q.reason', message: another reason}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: question}
spec:
  policyName: question
  validationActions: [Deny]
