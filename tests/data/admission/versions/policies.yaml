apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: converted}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [example.com], apiVersions: [v2], resources: [widgets, widgets/scale], operations: [CREATE, UPDATE], resourceNames: [converted]}
  validations:
  - expression: 'false'
    messageExpression: >-
      [string(object.apiVersion), request.kind.version, request.resource.version,
      request.requestKind.version, request.requestResource.version].join(' ')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: converted}
spec:
  policyName: converted
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: fields}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [example.com], apiVersions: [v2], resources: [widgets], operations: [CREATE], resourceNames: [fields]}
  validations:
  - expression: 'false'
    messageExpression: >-
      'old %s, new %s'.format([has(object.spec.old), has(object.spec.new)])
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: fields}
spec:
  policyName: fields
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: exact}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [example.com], apiVersions: [v2], resources: [widgets], operations: [CREATE], resourceNames: [exact]}
    matchPolicy: Exact
  validations: [{expression: 'false'}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: exact}
spec:
  policyName: exact
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: conditions}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [example.com], apiVersions: [v2], resources: [widgets], operations: [CREATE], resourceNames: [conditions]}
  matchConditions:
  - {name: half, expression: request.kind.version == 'v2' && request.resource.version == 'v1'}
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
metadata: {name: unserved}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [example.com], apiVersions: [v3], resources: [widgets], operations: [CREATE], resourceNames: [unserved]}
  validations: [{expression: 'false'}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: unserved}
spec:
  policyName: unserved
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: missing}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [example.com], apiVersions: [v9], resources: [widgets], operations: [CREATE], resourceNames: [missing]}
  validations: [{expression: 'false'}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: missing}
spec:
  policyName: missing
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: doorless}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [example.com], apiVersions: [v4], resources: [widgets/status], operations: [UPDATE], resourceNames: [doorless]}
  validations: [{expression: 'false'}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: doorless}
spec:
  policyName: doorless
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: first}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [example.com], apiVersions: [v4, v2], resources: [widgets], operations: [CREATE], resourceNames: [first]}
  validations:
  - expression: 'false'
    messageExpression: >-
      request.kind.version
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: first}
spec:
  policyName: first
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: excluded}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [example.com], apiVersions: [v1], resources: [widgets], operations: [CREATE], resourceNames: [excluded]}
    excludeResourceRules:
    - {apiGroups: [example.com], apiVersions: [v2], resources: [widgets], operations: [CREATE], resourceNames: [excluded]}
  validations: [{expression: 'false'}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: excluded}
spec:
  policyName: excluded
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: bound}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [example.com], apiVersions: [v1], resources: [widgets], operations: [CREATE], resourceNames: [bound]}
  validations:
  - expression: 'false'
    messageExpression: >-
      request.kind.version
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: bound}
spec:
  policyName: bound
  validationActions: [Deny]
  matchResources:
    resourceRules:
    - {apiGroups: [example.com], apiVersions: [v2], resources: [widgets], operations: [CREATE], resourceNames: [bound]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: retired}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [policy], apiVersions: [v1beta1], resources: [cronjobs, poddisruptionbudgets], operations: [CREATE], resourceNames: [retired]}
  validations: [{expression: 'false'}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: retired}
spec:
  policyName: retired
  validationActions: [Deny]
