# Made by `make record`, from tests/data/traffic/klusterlet-addons.txt.
apiVersion: fieldfence/v1
given:
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata:
    name: klusterletaddonconfigs.agent.open-cluster-management.io
  spec:
    group: agent.open-cluster-management.io
    names:
      kind: KlusterletAddonConfig
      plural: klusterletaddonconfigs
    scope: Namespaced
    versions:
    - name: v1
      schema:
        openAPIV3Schema:
          properties:
            spec:
              properties:
                applicationManager:
                  properties:
                    enabled:
                      type: boolean
                    proxyPolicy:
                      enum:
                      - Disabled
                      - OCPGlobalProxy
                      - CustomProxy
                      type: string
                  type: object
                certPolicyController:
                  properties:
                    enabled:
                      type: boolean
                    proxyPolicy:
                      enum:
                      - Disabled
                      - OCPGlobalProxy
                      - CustomProxy
                      type: string
                  type: object
                clusterLabels:
                  additionalProperties:
                    type: string
                  type: object
                clusterName:
                  type: string
                clusterNamespace:
                  type: string
                iamPolicyController:
                  properties:
                    enabled:
                      type: boolean
                    proxyPolicy:
                      enum:
                      - Disabled
                      - OCPGlobalProxy
                      - CustomProxy
                      type: string
                  type: object
                policyController:
                  properties:
                    enabled:
                      type: boolean
                    proxyPolicy:
                      enum:
                      - Disabled
                      - OCPGlobalProxy
                      - CustomProxy
                      type: string
                  type: object
                proxyConfig:
                  properties:
                    httpProxy:
                      type: string
                  type: object
                searchCollector:
                  properties:
                    enabled:
                      type: boolean
                    proxyPolicy:
                      enum:
                      - Disabled
                      - OCPGlobalProxy
                      - CustomProxy
                      type: string
                  type: object
              required:
              - applicationManager
              - certPolicyController
              - policyController
              - searchCollector
              type: object
            status:
              properties:
                ocpGlobalProxy:
                  properties:
                    httpProxy:
                      type: string
                  type: object
              type: object
          type: object
      served: true
      storage: true
      subresources:
        status: {}
cases:
- name: "system:serviceaccount:openshift-gitops:openshift-gitops-argocd-application-controller: create klusterletaddonconfigs.agent.open-cluster-management.io default/edge-7"
  user: system:serviceaccount:openshift-gitops:openshift-gitops-argocd-application-controller
  groups:
  - system:serviceaccounts
  - system:serviceaccounts:openshift-gitops
  - system:authenticated
  operation: create
  object:
    apiVersion: agent.open-cluster-management.io/v1
    kind: KlusterletAddonConfig
    metadata:
      name: edge-7
      namespace: default
    spec:
      applicationManager:
        enabled: false
      certPolicyController:
        enabled: false
      clusterLabels:
        vendor: auto-detect
      clusterName: edge-7
      clusterNamespace: edge-7
      policyController:
        enabled: true
      searchCollector:
        enabled: false
  expect: allow
- name: "dana: update klusterletaddonconfigs.agent.open-cluster-management.io default/edge-7, changing spec.applicationManager.enabled"
  user: dana
  groups:
  - system:authenticated
  operation: update
  oldObject:
    apiVersion: agent.open-cluster-management.io/v1
    kind: KlusterletAddonConfig
    metadata:
      name: edge-7
      namespace: default
    spec:
      applicationManager:
        enabled: false
      certPolicyController:
        enabled: false
      clusterLabels:
        vendor: auto-detect
      clusterName: edge-7
      clusterNamespace: edge-7
      policyController:
        enabled: true
      searchCollector:
        enabled: false
  object:
    apiVersion: agent.open-cluster-management.io/v1
    kind: KlusterletAddonConfig
    metadata:
      name: edge-7
      namespace: default
    spec:
      applicationManager:
        enabled: true
      certPolicyController:
        enabled: false
      clusterLabels:
        vendor: auto-detect
      clusterName: edge-7
      clusterNamespace: edge-7
      policyController:
        enabled: true
      searchCollector:
        enabled: false
  expect: deny
- name: "omar: update klusterletaddonconfigs.agent.open-cluster-management.io default/edge-7, changing spec.searchCollector.enabled"
  user: omar
  groups:
  - on-call
  - system:authenticated
  operation: update
  oldObject:
    apiVersion: agent.open-cluster-management.io/v1
    kind: KlusterletAddonConfig
    metadata:
      name: edge-7
      namespace: default
    spec:
      applicationManager:
        enabled: true
      certPolicyController:
        enabled: false
      clusterLabels:
        vendor: auto-detect
      clusterName: edge-7
      clusterNamespace: edge-7
      policyController:
        enabled: true
      searchCollector:
        enabled: false
  object:
    apiVersion: agent.open-cluster-management.io/v1
    kind: KlusterletAddonConfig
    metadata:
      name: edge-7
      namespace: default
    spec:
      applicationManager:
        enabled: true
      certPolicyController:
        enabled: false
      clusterLabels:
        vendor: auto-detect
      clusterName: edge-7
      clusterNamespace: edge-7
      policyController:
        enabled: true
      searchCollector:
        enabled: true
  expect: allow
- name: "omar: update klusterletaddonconfigs.agent.open-cluster-management.io default/edge-7, changing metadata.labels.incident"
  user: omar
  groups:
  - on-call
  - system:authenticated
  operation: update
  oldObject:
    apiVersion: agent.open-cluster-management.io/v1
    kind: KlusterletAddonConfig
    metadata:
      name: edge-7
      namespace: default
    spec:
      applicationManager:
        enabled: true
      certPolicyController:
        enabled: false
      clusterLabels:
        vendor: auto-detect
      clusterName: edge-7
      clusterNamespace: edge-7
      policyController:
        enabled: true
      searchCollector:
        enabled: true
  object:
    apiVersion: agent.open-cluster-management.io/v1
    kind: KlusterletAddonConfig
    metadata:
      labels:
        incident: "42"
      name: edge-7
      namespace: default
    spec:
      applicationManager:
        enabled: true
      certPolicyController:
        enabled: false
      clusterLabels:
        vendor: auto-detect
      clusterName: edge-7
      clusterNamespace: edge-7
      policyController:
        enabled: true
      searchCollector:
        enabled: true
  expect: deny
- name: "system:serviceaccount:openshift-gitops:openshift-gitops-argocd-application-controller: update klusterletaddonconfigs.agent.open-cluster-management.io default/edge-7, changing spec.applicationManager.enabled, spec.searchCollector.enabled"
  user: system:serviceaccount:openshift-gitops:openshift-gitops-argocd-application-controller
  groups:
  - system:serviceaccounts
  - system:serviceaccounts:openshift-gitops
  - system:authenticated
  operation: update
  oldObject:
    apiVersion: agent.open-cluster-management.io/v1
    kind: KlusterletAddonConfig
    metadata:
      labels:
        incident: "42"
      name: edge-7
      namespace: default
    spec:
      applicationManager:
        enabled: true
      certPolicyController:
        enabled: false
      clusterLabels:
        vendor: auto-detect
      clusterName: edge-7
      clusterNamespace: edge-7
      policyController:
        enabled: true
      searchCollector:
        enabled: true
  object:
    apiVersion: agent.open-cluster-management.io/v1
    kind: KlusterletAddonConfig
    metadata:
      labels:
        incident: "42"
      name: edge-7
      namespace: default
    spec:
      applicationManager:
        enabled: false
      certPolicyController:
        enabled: false
      clusterLabels:
        vendor: auto-detect
      clusterName: edge-7
      clusterNamespace: edge-7
      policyController:
        enabled: true
      searchCollector:
        enabled: false
  expect: allow
- name: "dana: delete klusterletaddonconfigs.agent.open-cluster-management.io default/edge-7"
  user: dana
  groups:
  - system:authenticated
  operation: delete
  oldObject:
    apiVersion: agent.open-cluster-management.io/v1
    kind: KlusterletAddonConfig
    metadata:
      labels:
        incident: "42"
      name: edge-7
      namespace: default
    spec:
      applicationManager:
        enabled: false
      certPolicyController:
        enabled: false
      clusterLabels:
        vendor: auto-detect
      clusterName: edge-7
      clusterNamespace: edge-7
      policyController:
        enabled: true
      searchCollector:
        enabled: false
  options:
    propagationPolicy: Background
  expect: deny
