# Each failure says what was found round the request.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: namespace-and-param}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [CREATE]}
  paramKind: {apiVersion: v1, kind: ConfigMap}
  validations:
  - expression: "false"
    messageExpression: namespaceObject.metadata.labels.tier + ' ' + params.data.colour
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: namespace-and-param}
spec:
  policyName: namespace-and-param
  validationActions: [Deny]
  paramRef: {name: settings, parameterNotFoundAction: Deny}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: every-quota}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], resources: [serviceaccounts], operations: [CREATE]}
  paramKind: {apiVersion: example.com/v1, kind: Quota}
  validations:
  - expression: "false"
    messageExpression: "'size ' + string(params.size)"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: every-quota}
spec:
  policyName: every-quota
  validationActions: [Warn]
  paramRef: {selector: {}, parameterNotFoundAction: Deny}
