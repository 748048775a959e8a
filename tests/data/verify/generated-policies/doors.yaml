# Each denial says which door was used.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: doors}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], resources: [pods/status, pods/ephemeralcontainers, pods/binding, pods/eviction, pods/exec, pods/attach, pods/portforward, pods/proxy, namespaces/finalize, serviceaccounts/token], operations: ["*"]}
    - {apiGroups: ["apps"], apiVersions: [v1], resources: [deployments/scale], operations: [UPDATE]}
  validations:
  - expression: request.userInfo.username == 'root'
    messageExpression: "request.operation + ' ' + request.subResource + ' ' + object.kind"
  - expression: "!has(object.command) || object.command != ['rm', '-r']"
    message: no removing
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: doors}
spec:
  policyName: doors
  validationActions: [Deny]
