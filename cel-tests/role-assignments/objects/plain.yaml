apiVersion: authorization.azure.com/v1api20220401storage
kind: RoleAssignment
metadata: {name: reader, namespace: default}
spec:
  owner: {group: resources.azure.com, kind: ResourceGroup, name: demo-rg}
  principalId: aaaaaaaa-bbbb-cccc-dddd-eeeeeeeeeeee
  roleDefinitionReference: {armId: /providers/Microsoft.Authorization/roleDefinitions/reader}
