# A CRD that constrains owned fields in every way that it can.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Gadget, plural: gadgets}
  versions:
  - name: v1
    served: true
    storage: true
    additionalPrinterColumns:
    - {name: Image, type: string, jsonPath: .spec.image}
    - {name: Min, type: integer, jsonPath: .spec.min}
    - {name: Token, type: string, jsonPath: '.spec.parts[?(@.name=="a")].token'}
    subresources:
      status: {}
      scale: {specReplicasPath: .spec.max-size, statusReplicasPath: .status.size}
    schema: &schema
      openAPIV3Schema:
        type: object
        x-kubernetes-validations:
        - {rule: self.spec.image != self.metadata.name, message: the image is named after the gadget}
        properties:
          status: {type: object, properties: {size: {type: integer}}}
          spec:
            type: object
            required: [image, max-size, parts]
            oneOf: [{required: [key]}, {required: [password]}, {required: [certificate]}]
            x-kubernetes-validations:
            - rule: "!has(self.min) || (self.min <= self.max__dash__size && self.min >= 0)"
              messageExpression: "'min is out of range for ' + self.image"
              fieldPath: .image
            - {rule: "has(self.zone) || has(self.region)", message: say where}
            - {rule: "self.parts.all(part, part.token != '' && part.name != 'bad')", message: a bad part}
            properties:
              image:
                type: string
                maxLength: 100
                x-kubernetes-validations: [{rule: self == oldSelf, message: the image is final}]
              min: {type: integer}
              max-size: {type: integer}
              zone: {type: string}
              region: {type: string}
              key: {type: string}
              password: {type: string}
              certificate: {type: string}
              tier: {type: string}
              network:
                type: object
                default: {mode: open, mtu: 1500}
                properties: {mode: {type: string}, mtu: {type: integer}}
              tags: {type: object, additionalProperties: {type: string}}
              args: {type: array, items: {type: string}}
              free: {type: object, x-kubernetes-preserve-unknown-fields: true}
              # With no bound, its rule is affordable only while each item has a long required field.
              notes:
                type: array
                x-kubernetes-validations:
                - {rule: "self.all(n, !has(n.a) || (n.a > 0 && n.a < 9 && n.a != 2 && n.a != 3 && n.a != 4))"}
                items:
                  type: object
                  required: [theAuthorOfThisNote]
                  properties: {theAuthorOfThisNote: {type: string}, a: {type: integer}}
              parts:
                type: array
                maxItems: 10
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name, token, size]
                  properties:
                    name: {type: string, maxLength: 20}
                    token: {type: string, maxLength: 20}
                    size: {type: integer}
  - {name: v2, served: true, storage: false, schema: *schema}
