apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: invoices.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Invoice, plural: invoices}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
