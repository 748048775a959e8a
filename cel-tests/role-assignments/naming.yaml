apiVersion: fieldfence/v1
cases:
- name: a user chooses the convention and the name at creation
  id: ROLES-101
  user: alice
  object: objects/named.yaml
  expect: allow
- name: a user leaves both out at creation
  id: ROLES-102
  user: alice
  object: objects/plain.yaml
  expect: allow
- name: a convention is stable or random
  id: ROLES-103
  user: alice
  object: objects/unknown-convention.yaml
  expect: deny
  message: namingConvention
- name: a user cannot change the convention
  id: ROLES-104
  user: alice
  oldObject: objects/named.yaml
  patch: {spec: {operatorSpec: {namingConvention: random}}}
  expect: deny
  message: create a new RoleAssignment
- name: a user cannot choose a convention later
  id: ROLES-105
  user: alice
  oldObject: objects/plain.yaml
  patch: {spec: {operatorSpec: {namingConvention: random}}}
  expect: deny
  message: spec.operatorSpec.namingConvention
- name: a user cannot remove the convention with its parent
  id: ROLES-106
  user: alice
  oldObject: objects/named.yaml
  patch: {spec: {operatorSpec: null}}
  expect: deny
  message: spec.operatorSpec.namingConvention
- name: the operator cannot change the convention either
  id: ROLES-107
  user: system:serviceaccount:azureserviceoperator-system:azureserviceoperator-default
  oldObject: objects/named.yaml
  patch: {spec: {operatorSpec: {namingConvention: random}}}
  expect: deny
  message: spec.operatorSpec.namingConvention
- name: a user adds another setting for the operator
  id: ROLES-108
  user: alice
  oldObject: objects/plain.yaml
  patch: {spec: {operatorSpec: {configMapExpressions: [{name: ids, key: id, value: self.status.id}]}}}
  expect: allow
- name: a user changes a setting for Azure
  id: ROLES-109
  user: alice
  oldObject: objects/named.yaml
  patch: {spec: {description: For the auditors}}
  expect: allow
- name: a user cannot change the name
  id: ROLES-110
  user: alice
  oldObject: objects/named.yaml
  patch: {spec: {azureName: 99999999-2222-3333-4444-555555555555}}
  expect: deny
  message: spec.azureName
- name: a user cannot give a name later
  id: ROLES-111
  user: alice
  oldObject: objects/plain.yaml
  patch: {spec: {azureName: 99999999-2222-3333-4444-555555555555}}
  expect: deny
  message: spec.azureName
- name: a user cannot remove the name
  id: ROLES-112
  user: alice
  oldObject: objects/named.yaml
  patch: {spec: {azureName: null}}
  expect: deny
  message: spec.azureName
- name: the operator fills in the name
  id: ROLES-113
  user: system:serviceaccount:azureserviceoperator-system:azureserviceoperator-default
  oldObject: objects/plain.yaml
  patch: {spec: {azureName: 99999999-2222-3333-4444-555555555555}}
  expect: allow
- name: a user deletes the assignment
  id: ROLES-114
  user: alice
  operation: delete
  oldObject: objects/named.yaml
  expect: allow
