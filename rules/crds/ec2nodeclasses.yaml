# A small stand-in for Karpenter's CRD. Give the real one with --crds.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: ec2nodeclasses.karpenter.k8s.aws}
spec:
  group: karpenter.k8s.aws
  scope: Cluster
  names: {kind: EC2NodeClass, plural: ec2nodeclasses}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [amiSelectorTerms, securityGroupSelectorTerms, subnetSelectorTerms]
            x-kubernetes-validations:
            - rule: has(self.amiFamily) || self.amiSelectorTerms.exists(term, has(term.alias))
              message: amiFamily is needed unless a term has an alias
            properties:
              userData: {type: string}
              amiFamily: {type: string, enum: [AL2023, Bottlerocket, Custom]}
              amiSelectorTerms:
                type: array
                minItems: 1
                maxItems: 30
                items:
                  type: object
                  properties:
                    id: {type: string, pattern: "^ami-[0-9a-z]+$"}
                    alias: {type: string}
              instanceProfile: {type: string}
              subnetSelectorTerms: &terms
                type: array
                minItems: 1
                items:
                  type: object
                  properties:
                    id: {type: string}
                    tags: {type: object, additionalProperties: {type: string}}
              securityGroupSelectorTerms: *terms
              tags: {type: object, additionalProperties: {type: string}}
              blockDeviceMappings:
                type: array
                items:
                  type: object
                  properties:
                    deviceName: {type: string}
                    ebs:
                      type: object
                      properties:
                        volumeSize: {type: string}
          status:
            type: object
            properties:
              instanceProfile: {type: string}
              amis:
                type: array
                items:
                  type: object
                  required: [id, requirements]
                  properties:
                    id: {type: string}
                    requirements:
                      type: array
                      items:
                        type: object
                        properties:
                          key: {type: string}
                          operator: {type: string}
                          values: {type: array, items: {type: string}}
