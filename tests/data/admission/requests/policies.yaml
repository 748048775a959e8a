apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: user}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [configmaps], operations: [CREATE], resourceNames: [user]}
  validations:
  - expression: 'false'
    messageExpression: >-
      request.userInfo.groups.join(' ') + ' ' + request.userInfo.?extra.?team.orValue([]).join()
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: user}
spec:
  policyName: user
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: options}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [configmaps, pods], operations: ['*'], resourceNames: [options]}
  validations:
  - expression: 'false'
    messageExpression: >-
      '%s %s %s'.format([request.options.kind, request.options.?propagationPolicy.orValue('-'),
      request.options.?gracePeriodSeconds.orValue('-')])
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: options}
spec:
  policyName: options
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: namespace}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [configmaps, nodes, namespaces], operations: [CREATE], resourceNames: [namespace]}
  validations:
  - expression: 'false'
    messageExpression: >-
      request.?namespace.orValue('nowhere') + ' ' + (dyn(namespaceObject) == null ? 'null' :
      '%s %s %s'.format([namespaceObject.metadata.labels.stage, namespaceObject.status.phase, has(dyn(namespaceObject).kind)]))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: namespace}
spec:
  policyName: namespace
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: generated}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [secrets], operations: [CREATE]}
  validations:
  - expression: 'false'
    messageExpression: >-
      '%s %d'.format([request.name == object.metadata.name, request.name.size()])
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: generated}
spec:
  policyName: generated
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: collection}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [serviceaccounts], operations: [DELETE]}
  validations:
  - expression: 'false'
    messageExpression: >-
      '%s %s'.format([has(request.name), oldObject.metadata.name])
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: collection}
spec:
  policyName: collection
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: doors}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [pods/exec, pods/attach, pods/eviction, pods/binding, bindings, serviceaccounts/token], operations: ['*']}
  validations:
  - expression: 'false'
    messageExpression: >-
      '%s %s/%s %s %s %s'.format([request.operation, request.resource.resource, request.?subResource.orValue(''),
      request.name, object.kind, object.?command.orValue(has(object.stdin))])
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: doors}
spec:
  policyName: doors
  validationActions: [Deny]
