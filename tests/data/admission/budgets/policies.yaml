apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: validations}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [configmaps], operations: [CREATE], resourceNames: [validations]}
  validations:
  - &dear {expression: "object.data.text.replace('x', object.data.text).contains(object.data.text.replace('x', object.data.text))"}
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: validations}
spec:
  policyName: validations
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: conditions}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [configmaps], operations: [CREATE], resourceNames: [conditions]}
  matchConditions:
  - {name: a, expression: &dear "object.data.text.replace('x', object.data.text).contains(object.data.text.replace('x', object.data.text))"}
  - {name: b, expression: *dear}
  - {name: c, expression: *dear}
  - {name: d, expression: *dear}
  - {name: never, expression: 'false'}
  validations: [{expression: 'false'}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: conditions}
spec:
  policyName: conditions
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: messages}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [configmaps], operations: [CREATE], resourceNames: [messages]}
  validations:
  - &dear
    expression: 'true'
    messageExpression: string(object.data.text.replace('x', object.data.text).contains(object.data.text.replace('x', object.data.text)))
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: messages}
spec:
  policyName: messages
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: shared}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [configmaps], operations: [CREATE], resourceNames: [shared]}
  variables:
  - {name: dear, expression: "object.data.text.replace('x', object.data.text).contains(object.data.text.replace('x', object.data.text))"}
  validations:
  - &read {expression: variables.dear}
  - *read
  - *read
  - *read
  - *read
  - *read
  - *read
  - *read
  - *read
  - *read
  - *read
  - *read
  - *read
  - *read
  - *read
  - *read
  - *read
  - *read
  - *read
  - *read
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: shared}
spec:
  policyName: shared
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: ignoring}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [configmaps], operations: [CREATE], resourceNames: [ignoring]}
  failurePolicy: Ignore
  validations:
  - {expression: 'false'}
  - &dear {expression: "object.data.text.replace('x', object.data.text).contains(object.data.text.replace('x', object.data.text))"}
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
  - *dear
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: ignoring}
spec:
  policyName: ignoring
  validationActions: [Deny]
