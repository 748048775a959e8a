apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: local}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [configmaps, nodes], operations: [CREATE], resourceNames: [local]}
  paramKind: {apiVersion: v1, kind: ConfigMap}
  validations:
  - expression: 'false'
    messageExpression: >-
      params.kind + ' of ' + params.metadata.namespace
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: local}
spec:
  policyName: local
  validationActions: [Deny]
  paramRef: {name: limits, parameterNotFoundAction: Deny}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: unreferenced}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [configmaps], operations: [CREATE], resourceNames: [unreferenced]}
  paramKind: {apiVersion: v1, kind: ConfigMap}
  validations: [{expression: params != null}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: unreferenced}
spec:
  policyName: unreferenced
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: kindless}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [configmaps], operations: [CREATE], resourceNames: [kindless]}
  validations: [{expression: 'false'}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: kindless}
spec:
  policyName: kindless
  validationActions: [Deny]
  paramRef: {name: gone, parameterNotFoundAction: Deny}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: global}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [configmaps], operations: [CREATE], resourceNames: [global]}
  paramKind: {apiVersion: v1, kind: Node}
  validations:
  - expression: 'false'
    messageExpression: >-
      string(params.metadata.name)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: global}
spec:
  policyName: global
  validationActions: [Deny]
  paramRef: {name: big, parameterNotFoundAction: Deny}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: misplaced}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [configmaps], operations: [CREATE], resourceNames: [misplaced]}
  paramKind: {apiVersion: v1, kind: Node}
  validations: [{expression: 'false'}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: misplaced}
spec:
  policyName: misplaced
  validationActions: [Deny]
  paramRef: {name: big, namespace: shop, parameterNotFoundAction: Deny}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: warning}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [configmaps], operations: [CREATE], resourceNames: [warning]}
  paramKind: {apiVersion: v1, kind: ConfigMap}
  validations: [{expression: 'false'}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: warning}
spec:
  policyName: warning
  validationActions: [Warn]
  paramRef: {name: gone, parameterNotFoundAction: Deny}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: ignoring}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [configmaps], operations: [CREATE], resourceNames: [ignoring]}
  paramKind: {apiVersion: v1, kind: ConfigMap}
  failurePolicy: Ignore
  validations: [{expression: 'false'}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: ignoring}
spec:
  policyName: ignoring
  validationActions: [Deny]
  paramRef: {name: gone, parameterNotFoundAction: Deny}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: unknown}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [configmaps], operations: [CREATE], resourceNames: [unknown]}
  paramKind: {apiVersion: example.com/v1, kind: Limit}
  validations: [{expression: 'false'}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: unknown}
spec:
  policyName: unknown
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: every}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [configmaps], operations: [CREATE], resourceNames: [every]}
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConditions:
  - {name: mine, expression: "params.?data.?owner.hasValue()"}
  validations:
  - expression: 'false'
    messageExpression: >-
      string(params.data.owner)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: every}
spec:
  policyName: every
  validationActions: [Warn]
  paramRef: {selector: {}, namespace: shop, parameterNotFoundAction: Deny}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: defaulted}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [configmaps], operations: [CREATE], resourceNames: [defaulted]}
  paramKind: {apiVersion: v1, kind: Secret}
  validations:
  - expression: 'false'
    messageExpression: >-
      params.type + ' ' + string(has(params.stringData))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: defaulted}
spec:
  policyName: defaulted
  validationActions: [Deny]
  paramRef: {name: key, namespace: shop, parameterNotFoundAction: Deny}
