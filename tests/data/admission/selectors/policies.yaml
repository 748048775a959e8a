apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: prod}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [configmaps, nodes, namespaces, namespaces/status], operations: ['*']}
    namespaceSelector: {matchExpressions: [{key: stage, operator: In, values: [prod, canary]}]}
    objectSelector: {matchLabels: {test: prod}}
  validations: [{expression: 'false'}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: prod}
spec:
  policyName: prod
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: operators}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [secrets], operations: [CREATE]}
    objectSelector:
      matchExpressions:
      - {key: a, operator: Exists}
      - {key: b, operator: DoesNotExist}
      - {key: c, operator: NotIn, values: [x]}
  validations: [{expression: 'false'}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: operators}
spec:
  policyName: operators
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: unlabelled}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [pods/exec, pods/eviction], operations: ['*']}
    objectSelector: {matchExpressions: [{key: a, operator: DoesNotExist}]}
  validations: [{expression: 'false'}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: unlabelled}
spec:
  policyName: unlabelled
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: cluster}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: ['*'], apiVersions: ['*'], resources: ['*'], operations: [CREATE], scope: Cluster, resourceNames: [cluster]}
  validations: [{expression: 'false'}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: cluster}
spec:
  policyName: cluster
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: namespaced}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: ['*'], apiVersions: ['*'], resources: ['*'], operations: [CREATE], scope: Namespaced, resourceNames: [namespaced]}
  validations: [{expression: 'false'}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: namespaced}
spec:
  policyName: namespaced
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: excluding}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [serviceaccounts], operations: [CREATE]}
    excludeResourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [serviceaccounts], operations: [CREATE], resourceNames: [spared]}
  validations: [{expression: 'false'}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: excluding}
spec:
  policyName: excluding
  validationActions: [Deny]
  matchResources:
    excludeResourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [serviceaccounts], operations: [CREATE], resourceNames: [also-spared]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: narrowed}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [limitranges, resourcequotas], operations: [CREATE]}
  validations: [{expression: 'false'}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: narrowed}
spec:
  policyName: narrowed
  validationActions: [Deny]
  matchResources:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [resourcequotas, podtemplates], operations: [CREATE]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: any-subresource}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: [nodes/*], operations: [UPDATE], resourceNames: [starred]}
  validations: [{expression: 'false'}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: any-subresource}
spec:
  policyName: any-subresource
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: any-resource}
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [''], apiVersions: [v1], resources: ['*'], operations: [UPDATE], resourceNames: [plain]}
  validations: [{expression: 'false'}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: any-resource}
spec:
  policyName: any-resource
  validationActions: [Deny]
