# The CRD itself is the provider's.
apiVersion: fieldfence/v1
cases:
- name: the customer cannot drop the user data from the schema
  id: AUTONODE-301
  user: customer
  groups: [system:masters]
  oldObject: ../../rules/crds/ec2nodeclasses.yaml
  patch: [{op: remove, path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/userData}]
  expect: deny
  message: A changed schema
- name: the customer cannot delete the CRD
  id: AUTONODE-302
  user: customer
  groups: [system:masters]
  operation: delete
  oldObject: ../../rules/crds/ec2nodeclasses.yaml
  expect: deny
  message: delete
- name: the customer cannot delete the CRD along with all others
  id: AUTONODE-303
  user: customer
  groups: [system:masters]
  operation: deletecollection
  oldObject: ../../rules/crds/ec2nodeclasses.yaml
  expect: deny
  message: delete
- name: the customer cannot hand the CRD to the garbage collector
  id: AUTONODE-304
  user: customer
  groups: [system:masters]
  oldObject: ../../rules/crds/ec2nodeclasses.yaml
  patch: {metadata: {ownerReferences: [{apiVersion: v1, kind: Namespace, name: gone, uid: "1"}]}}
  expect: deny
  message: metadata.ownerReferences
- name: the customer cannot install the CRD
  id: AUTONODE-305
  user: customer
  groups: [system:masters]
  object: ../../rules/crds/ec2nodeclasses.yaml
  expect: deny
  message: create
- name: the customer deletes a CRD of their own
  id: AUTONODE-306
  user: customer
  groups: [system:masters]
  operation: delete
  oldObject: objects/other-definition.yaml
  expect: allow
- name: the service changes the schema
  id: AUTONODE-307
  user: system:hosted-cluster-config
  oldObject: ../../rules/crds/ec2nodeclasses.yaml
  patch: [{op: remove, path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/userData}]
  expect: allow
- name: the service deletes the CRD
  id: AUTONODE-308
  user: system:hosted-cluster-config
  operation: delete
  oldObject: ../../rules/crds/ec2nodeclasses.yaml
  expect: allow
- name: the customer cannot label the CRD
  id: AUTONODE-309
  user: customer
  groups: [system:masters]
  oldObject: ../../rules/crds/ec2nodeclasses.yaml
  patch: {metadata: {labels: {app.kubernetes.io/managed-by: Helm}}}
  expect: deny
  message: A changed schema
- name: nor annotate it
  id: AUTONODE-310
  user: customer
  groups: [system:masters]
  oldObject: ../../rules/crds/ec2nodeclasses.yaml
  patch: {metadata: {annotations: {meta.helm.sh/release-name: mine}}}
  expect: deny
  message: A changed schema
